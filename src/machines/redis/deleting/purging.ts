import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { StartPurge } from '../../../actors/redis/start-purge.ts';
import { labels } from '../../../api/common/names.ts';
import { ownRepository, tagsOf, taskPod } from '../../../builders/redis/task-pod.ts';
import { taskFor } from '../../../observe/redis/task-pod.ts';
import { remove } from '../../common/child-objects.ts';
import { normalEvent, warningEvent } from '../../common/decisions.ts';
import { runsLabelled } from '../../common/schedules.ts';
import { statusChange } from '../../common/status/status-change.ts';
import { progressOfTask } from '../backups/tasks.ts';
import type { RedisRule } from '../types.ts';

/** Deletes the backups of schedules that say so, one repository after another. Nothing else in a repository is touched. */
export const purgeBackups: RedisRule<StartPurge | RemoveResource | WriteStatus> = (observation) => {
  const { cluster, backups, scratchPods, group } = observation;
  const { purged = [] } = cluster.status;
  const doomed = cluster.spec.backup.schedules.filter(
    ({ type, keepAfterDeletion }) => type === 'full' && !keepAfterDeletion,
  );
  const repository = doomed
    .map((each) => ownRepository(cluster, each.repository))
    .find((each) => !purged.includes(each?.name ?? ''));
  if (!repository?.name || !group) return undefined;
  const [name, other] = [repository.name, scratchPods.find(({ of }) => of !== repository.name)];
  if (other)
    return [
      ...remove(other.object, 'the group is being deleted'),
      { reason: `Waiting for ${other.object.metadata.name} to stop` },
    ];
  const schedules = doomed.filter((each) => ownRepository(cluster, each.repository)?.name === name);
  const [task, doing] = [taskFor(observation, name), `Deleting backups in ${name}`];
  if (!task) {
    const manifest = taskPod(cluster, name, repository, {
      kind: 'purge',
      tagSets: schedules.map((each) => tagsOf(cluster, each.name)),
    });
    return { reason: doing, command: { type: 'StartPurge', subject: name, manifest, repository: name } };
  }
  if (!task.result && !task.failure) return progressOfTask(task, doing);
  const listed = schedules
    .flatMap((each) => runsLabelled(backups, labels.schedule, each.name))
    .filter(({ status }) => status?.clusterUID === cluster.uid);
  const removals = task.result ? listed.flatMap((run) => remove(run, 'its backup was deleted')) : [];
  const events = task.result
    ? normalEvent('BackupsDeleted', task.result.message)
    : warningEvent('BackupsKept', `The backups in ${name} stay: ${task.failure}`);
  return removals.length > 0 ? removals : statusChange(doing, { purged: [...purged, name] }, events);
};
