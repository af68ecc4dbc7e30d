import { CopySecrets } from '../../../actors/common/copy-secrets.ts';
import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { SetFinalizer } from '../../../actors/common/set-finalizer.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { DeleteBackups } from '../../../actors/postgres/backups/delete-backups.ts';
import { EnsureRemotes } from '../../../actors/postgres/backups/ensure-remotes.ts';
import { FinishArchiving } from '../../../actors/postgres/backups/finish-archiving.ts';
import { VacateHost } from '../../../actors/postgres/hosts/vacate-host.ts';
import { MINUTE, SECOND } from '../../../lib/time.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';
import { removeSecretCopies } from '../../common/secret-copies.ts';
import { awaitingLeftovers, finishArchiving } from '../backups/backlog.ts';
import { abandonHosts, vacateHosts } from '../hosts/vacating.ts';
import { droppingSourceSlots, leavingSourceSlots } from '../importing/chart.ts';
import { abandonPurge, purge } from './purging.ts';
import { release, stopInstances } from './teardown.ts';

const stopping = defineStep({
  name: 'stopping',
  region: 'lifecycle',
  description: 'Stops the instances, while Patroni still has its rights.',
  // A pod on a dead node never ends, and must not hold the deletion.
  deadline: { afterMs: 45 * SECOND },
  rules: [allow({ finishArchiving }, FinishArchiving), allow({ stopInstances }, RemoveResource)],
});

const purging = defineStep({
  name: 'purging',
  region: 'lifecycle',
  description: 'Deletes the backups, if deletionPolicy says so.',
  deadline: { afterMs: 60 * MINUTE },
  rules: [allow({ purge }, EnsureRemotes, EnsureResource, RemoveResource, DeleteBackups, WriteStatus)],
});

const abandoningPurge = defineStep({
  name: 'abandoningPurge',
  region: 'lifecycle',
  description: 'Says that backups may be left.',
  rules: [allow({ abandonPurge }, WriteStatus)],
});

const vacating = defineStep({
  name: 'vacating',
  region: 'lifecycle',
  description: 'Clears each host, and deletes its volumes if deletionPolicy says so.',
  deadline: { afterMs: MINUTE },
  rules: [allow({ vacateHosts }, VacateHost)],
});

const abandoningHosts = defineStep({
  name: 'abandoningHosts',
  region: 'lifecycle',
  description: 'Names the hosts that could not be cleared.',
  rules: [allow({ abandonHosts }, WriteStatus)],
});

const releasing = defineStep({
  name: 'releasing',
  region: 'lifecycle',
  description: 'Deletes the volumes and Secrets if deletionPolicy says so, and removes the finalizer.',
  rules: [allow({ removeSecretCopies }, CopySecrets), allow({ release }, RemoveResource, SetFinalizer)],
});

export const deletingChart: StateConfig = {
  initial: droppingSourceSlots.name,
  states: {
    [droppingSourceSlots.name]: stepState(droppingSourceSlots, {
      onDone: awaitingLeftovers.name,
      onDeadline: leavingSourceSlots.name,
    }),
    [leavingSourceSlots.name]: stepState(leavingSourceSlots, { onDone: awaitingLeftovers.name }),
    [awaitingLeftovers.name]: stepState(awaitingLeftovers, { onDone: stopping.name, onDeadline: stopping.name }),
    [stopping.name]: stepState(stopping, { onDone: purging.name, onDeadline: purging.name }),
    [purging.name]: stepState(purging, { onDone: vacating.name, onDeadline: abandoningPurge.name }),
    [abandoningPurge.name]: stepState(abandoningPurge, { onDone: vacating.name }),
    [vacating.name]: stepState(vacating, { onDone: releasing.name, onDeadline: abandoningHosts.name }),
    [abandoningHosts.name]: stepState(abandoningHosts, { onDone: releasing.name }),
    [releasing.name]: stepState(releasing),
  },
};
