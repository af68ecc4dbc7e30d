import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { DeleteBackups } from '../../../actors/postgres/backups/delete-backups.ts';
import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import { names } from '../../../api/postgres/names.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Verdict } from '../../cluster/types.ts';
import { announce, warn } from '../../common/decisions.ts';
import { writeStatus } from '../status/write-status.ts';
import { follow, taskOn } from '../tasks/polling.ts';
import { provide, scratchFailure } from '../tasks/scratch.ts';
import type { Rule } from '../types.ts';

/** Deleting a cluster never hangs. What could not be removed is named, and left. */
function keep(why: string): Verdict<WriteStatus> {
  const purge = `Backups may be left, and must be removed by hand. ${why}`;
  return writeStatus(purge, { purge }, warn('BackupsKept', purge));
}

function isDue({ cluster: { spec, status } }: Observation): boolean {
  return (
    spec.deletionPolicy.backups === 'Delete' &&
    spec.backup.repositories.length > 0 &&
    !!status.repositories &&
    !status.purge
  );
}

/** With the cluster's own copy of its credentials, since the user's Secrets are often deleted along with it. */
export const purge: Rule<DeleteBackups | EnsureResource | RemoveResource | WriteStatus> = (observation, situation) => {
  const { cluster } = observation;
  if (!isDue(observation)) return undefined;
  const topic = { key: 'purge', of: cluster.uid };
  const task = taskOn(observation, topic);
  if (task.phase === 'succeeded')
    return writeStatus(task.message, { purge: task.message }, announce('BackupsDeleted', task.message));
  const failure = task.phase === 'failed' ? task.message : scratchFailure(situation, 'lifecycle', 'purge');
  if (failure) return keep(failure);
  const gone = [names.remotesSecret(cluster.name), names.tlsSecret(cluster.name)].find(
    (name) => !childOf(observation, 'Secret', name),
  );
  if (gone && task.phase === 'absent') return keep(`The Secret ${gone} is gone`);
  const missing = provide(observation, { purpose: 'purge', of: cluster.uid });
  const question = {
    type: 'DeleteBackups',
    instance: names.scratch(cluster.name, 'purge'),
    task: cluster.uid,
  } as const;
  return missing.length > 0 ? missing : follow(observation, topic, question, 'Deleting the backups');
};

export const abandonPurge: Rule<WriteStatus> = (observation) =>
  isDue(observation) ? keep('Deleting them took too long') : undefined;
