import { RESTORE_STAGES } from '../../../api/postgres/backup-status.ts';
import type { StateConfig } from '../../cluster/chart-setup.ts';
import type { Phase } from '../../cluster/chart-types.ts';
import { due, patiently, working } from '../../cluster/vocabulary.ts';

export const RESTORES = ['seed', 'beginRestore', ...RESTORE_STAGES] as const;

const PLACES: Record<(typeof RESTORES)[number], string> = {
  seed: 'fromSource',
  beginRestore: 'recording',
  filling: 'fillingNewVolume',
  stopping: 'stoppingMembers',
  finishing: 'finishingRecovery',
  swapping: 'swappingVolumes',
  starting: 'startingMembers',
  ending: 'ending',
};

function stage(config: StateConfig, description: string, ...next: (keyof typeof PLACES & Phase)[]): StateConfig {
  return { ...config, description, always: next.map((phase) => ({ guard: due(phase), target: PLACES[phase] })) };
}

/**
 * Each stage of a restore in place is recorded in status, so a restarted operator goes on where it was.
 * Those that take as long as the data is large have no deadline.
 */
export const restoringChart: StateConfig = {
  initial: 'choosing',
  states: {
    choosing: { always: RESTORES.map((phase) => ({ guard: due(phase), target: PLACES[phase] })) },
    fromSource: stage(working('seeding'), "Fills a new cluster's first volume.", 'beginRestore'),
    recording: stage(patiently('beginningRestore'), 'Names the new volumes.', 'filling'),
    fillingNewVolume: stage(working('fillingVolume'), 'The cluster serves on meanwhile.', 'stopping', 'ending'),
    stoppingMembers: stage(patiently('stoppingMembers'), 'The target is proven reachable.', 'finishing', 'ending'),
    finishingRecovery: stage(
      working('finishingRestore'),
      'Starts a timeline that no member can.',
      'swapping',
      'ending',
    ),
    swappingVolumes: stage(patiently('swappingVolumes'), 'From here there is no way back.', 'starting'),
    startingMembers: stage(patiently('startingRestored'), 'The old volumes go once the new data serves.', 'ending'),
    ending: stage(patiently('endingRestore'), 'After a failure, the old data starts again.', 'beginRestore', 'seed'),
  },
};
