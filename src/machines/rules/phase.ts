import type { Instance, Observation } from '../../api/observation.ts';
import type { Phase } from '../chart-types.ts';
import { isAdmitted } from './admission.ts';
import { disturbance } from './calm.ts';
import { nextChange } from './changes.ts';
import { primaryOf } from './health.ts';

/** The instance whose new volume is being filled, or whose old one has yet to go. */
export function beingRebuilt({ instances }: Observation): Instance | undefined {
  return instances.find(({ volume }) => volume?.rebuilding && !volume.terminating);
}

/** Which job the chart should be in, if any. */
export function phaseOf(observation: Observation): Phase | undefined {
  if (observation.pause) return observation.pause.mode;
  if (!isAdmitted(observation)) return undefined;
  if (observation.cluster.status.switchover) return 'switchover';
  const [change, rebuilt, primary] = [nextChange(observation), beingRebuilt(observation), primaryOf(observation)];
  // A rebuild can take hours. It gives way to what takes nothing more down, and to its own undoing.
  const goesFirst =
    change &&
    (change.kind === 'rebuild'
      ? change.instance === rebuilt
      : !change.careful || (change.kind === 'remove' && change.instance === rebuilt));
  if (rebuilt && primary && !goesFirst) return 'rebuild';
  if (!change) return undefined;
  if (disturbance(observation, change)) return 'awaitMembers';
  const phases: Record<typeof change.kind, Phase> = {
    failover: 'beginSwitchover',
    switchover: 'beginSwitchover',
    remove: 'scaleDown',
    rebuild: 'beginRebuild',
    restart: change.instance === primary ? 'restartPrimary' : 'restartReplica',
    restartPostgres: 'restartPrimary',
  };
  return phases[change.kind];
}
