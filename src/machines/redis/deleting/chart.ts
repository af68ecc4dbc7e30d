import { CopySecrets } from '../../../actors/common/copy-secrets.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { SetFinalizer } from '../../../actors/common/set-finalizer.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { StartPurge } from '../../../actors/redis/start-purge.ts';
import { MINUTE, SECOND } from '../../../lib/time.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';
import { removeSecretCopies } from '../../common/secret-copies.ts';
import { releaseChildren, removeWorkloads } from '../../common/teardown.ts';
import type { RedisRule } from '../types.ts';
import { purgeBackups } from './purging.ts';

/** With no Sentinel left, the master attempts no switchover as it stops. */
const stopMembers: RedisRule<RemoveResource> = ({ instances, sentinels }) =>
  removeWorkloads([...sentinels, ...instances]);

const release: RedisRule<RemoveResource | SetFinalizer> = (observation) => releaseChildren(observation);

const stopping = defineStep({
  name: 'stopping',
  region: 'lifecycle',
  description: 'Stops the Sentinels and the servers.',
  // A pod on a dead node never ends, and must not hold the deletion.
  deadline: { afterMs: 45 * SECOND },
  rules: [allow({ stopMembers }, RemoveResource)],
});

const purging = defineStep({
  name: 'purging',
  region: 'lifecycle',
  description: 'Deletes the backups of schedules that have keepAfterDeletion: false.',
  deadline: { afterMs: 10 * MINUTE },
  rules: [allow({ purgeBackups }, StartPurge, RemoveResource, WriteStatus)],
});

const releasing = defineStep({
  name: 'releasing',
  region: 'lifecycle',
  description: 'Deletes the volumes and Secrets if deletionPolicy says so, and removes the finalizer.',
  rules: [allow({ removeSecretCopies }, CopySecrets), allow({ release }, RemoveResource, SetFinalizer)],
});

export const deletingGroup: StateConfig = {
  initial: stopping.name,
  states: {
    [stopping.name]: stepState(stopping, { onDone: purging.name, onDeadline: purging.name }),
    [purging.name]: stepState(purging, { onDone: releasing.name, onDeadline: releasing.name }),
    [releasing.name]: stepState(releasing),
  },
};
