import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { DeleteBackups } from '../../../actors/postgres/backups/delete-backups.ts';
import type { EnsureRemotes } from '../../../actors/postgres/backups/ensure-remotes.ts';
import { names } from '../../../api/postgres/names.ts';
import { access } from '../../../builders/postgres/rbac.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure } from '../../common/child-objects.ts';
import { normalEvent, warningEvent } from '../../common/decisions.ts';
import { pollTask } from '../../common/polling.ts';
import { writeStatus } from '../status/write-status.ts';
import { ensureScratchPod, scratchFailure } from '../tasks/scratch.ts';
import { lastTaskState } from '../tasks/task-state.ts';
import type { Rule } from '../types.ts';

/** Deleting a cluster never hangs. What could not be removed is named, and left. */
function keep(why: string): Decision<WriteStatus> {
  const purge = `Backups may be left, and must be removed by hand. ${why}`;
  return writeStatus(purge, { purge }, warningEvent('BackupsKept', purge));
}

function isDue({ cluster: { spec, status } }: Observation): boolean {
  return (
    spec.deletionPolicy.backups === 'Delete' &&
    spec.backup.repositories.length > 0 &&
    !!status.repositories &&
    !status.purge
  );
}

const isInForeground = ({ resource }: Observation): boolean =>
  !!resource.metadata.finalizers?.includes('foregroundDeletion');

/** Says nothing once commands can be run in it. */
export function awaitPurgePod(observation: Observation): Decision<EnsureResource | RemoveResource>[] {
  const { cluster } = observation;
  // Until then, Kubernetes would delete the pod and its ServiceAccount as soon as they were made.
  if (isInForeground(observation)) return [{ reason: "Waiting for Kubernetes to delete the cluster's objects" }];
  const account = access(cluster, [])
    .filter(({ kind }) => kind === 'ServiceAccount')
    .flatMap((manifest) => ensure(observation, manifest));
  return account.length > 0 ? account : ensureScratchPod(observation, { purpose: 'purge', of: cluster.uid });
}

/** With the cluster's own copy of its credentials, since the user's Secrets are often deleted along with it. */
export const purge: Rule<DeleteBackups | EnsureRemotes | EnsureResource | RemoveResource | WriteStatus> = (
  observation,
  context,
) => {
  const { cluster } = observation;
  if (!isDue(observation)) return undefined;
  const poll = { key: 'purge', version: cluster.uid };
  const task = lastTaskState(observation, poll);
  if (task.phase === 'succeeded')
    return writeStatus(task.message, { purge: task.message }, normalEvent('BackupsDeleted', task.message));
  const failure = task.phase === 'failed' ? task.message : scratchFailure(context, 'lifecycle', 'purge');
  if (failure) return keep(failure);
  if (isInForeground(observation)) return awaitPurgePod(observation);
  // The policy may have been edited just before the deletion. The user's own Secrets then stand in, if they are left.
  if (!childOf(observation, 'Secret', names.remotesSecret(cluster.name)))
    return {
      reason: 'Reading the Secrets that the spec names',
      command: { type: 'EnsureRemotes', subject: 'remotes' },
    };
  const tls = names.tlsSecret(cluster.name);
  if (!childOf(observation, 'Secret', tls) && task.phase === 'absent') return keep(`The Secret ${tls} is gone`);
  const missing = awaitPurgePod(observation);
  const command = {
    type: 'DeleteBackups',
    instance: names.scratch(cluster.name, 'purge'),
    task: cluster.uid,
  } as const;
  return missing.length > 0 ? missing : pollTask(observation, poll, command, 'Deleting the backups');
};

export const abandonPurge: Rule<WriteStatus> = (observation) =>
  isDue(observation) ? keep('Deleting them took too long') : undefined;
