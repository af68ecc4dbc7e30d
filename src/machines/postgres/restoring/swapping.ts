import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { RemoveVolume } from '../../../actors/postgres/members/remove-volume.ts';
import type { ResetStore } from '../../../actors/postgres/patroni/reset-store.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import type { RestoreStatus } from '../../../api/postgres/backup-status.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { Decision } from '../../cluster/types.ts';
import { instanceNamed } from '../../common/members.ts';
import { LENGTHY_STALLED_AFTER_MS } from '../../common/status/stalling.ts';
import { awaitAccess } from '../access/roles.ts';
import { awaitInstances, awaitSynchronousStandbys, explain } from '../members/diagnosis.ts';
import { primaryOf } from '../members/health.ts';
import { stopNow } from '../members/stopping.ts';
import { startInOrder } from '../repairing/first-start.ts';
import { writeStatus } from '../status/write-status.ts';
import { removeAndWait, scratchObjects } from '../tasks/scratch.ts';
import type { Context } from '../types.ts';
import { checkOf } from '../updating/one-at-a-time.ts';
import { newClaims } from './new-claims.ts';
import { duringRestore, enterStage } from './restoring.ts';

// A restore in place, from where there is no way back.

/** Replicas that take longer go on cloning after the operation has ended. */
const CLONE_PATIENCE_MS = 2 * MINUTE;

export const swapVolumes = duringRestore<EnsureResource | RemoveResource | ResetStore | StopInstance | WriteStatus>(
  (restore, observation) => {
    const { store } = observation;
    const pods = scratchObjects(observation, 'restore').filter(({ kind }) => kind === 'Pod');
    const left = [
      stopNow(observation, 'for the restore'),
      removeAndWait(observation, pods, 'its volume is filled'),
      newClaims(observation, restore),
    ];
    const next = left.find((decisions) => decisions.length > 0);
    if (next) return next;
    const remembers = store.systemID || store.leader || store.syncLeader || store.lostRecords.length > 0;
    if (remembers || store.gate.first !== restore.instance) {
      const reason = 'Having Patroni forget the old data';
      return { reason, command: { type: 'ResetStore', subject: 'store', first: restore.instance } };
    }
    return enterStage(restore, 'starting', `Starting ${restore.instance} on the restored data`);
  },
);

/** Another restore is then the way out, and this one must not stand in its way. */
function giveUpStarting(restore: RestoreStatus, context: Context): Decision<WriteStatus> | undefined {
  const { observation, overdue } = context;
  const stalled = [startInOrder(observation, context) ?? []].flat().find(({ problem }) => problem?.stalled);
  const isStarting =
    instanceNamed(observation, restore.instance)?.pod?.member?.state === 'starting' &&
    observation.now - Date.parse(context.deadline?.since ?? '') < LENGTHY_STALLED_AFTER_MS;
  const why =
    stalled?.reason ??
    (overdue &&
      !isStarting &&
      `${overdue.reason}. ${
        explain(
          observation,
          observation.instances.filter(({ name }) => name === restore.instance),
        )?.reason
      }`);
  const failure = `The restored data does not start: ${why}. The old volumes are kept until it does`;
  if (!why) return undefined;
  const replacedVolumes = observation.instances.flatMap(({ formerVolumes }) =>
    formerVolumes.map(({ object }) => object.metadata.uid),
  );
  return replacedVolumes.every((uid) => observation.cluster.status.replacedVolumes?.includes(uid))
    ? enterStage({ ...restore, failure }, 'ending', failure)
    : writeStatus('Noting the volumes that the restore replaces', { replacedVolumes });
}

export const startRestored = duringRestore<RemoveVolume | WriteStatus>((restore, observation, context) => {
  const { instances, now } = observation;
  const primary = primaryOf(observation);
  const wait = awaitInstances(observation, context) ?? awaitSynchronousStandbys(observation, context);
  if (!primary?.pod)
    return giveUpStarting(restore, context) ?? wait ?? { reason: 'Waiting for the restored data to serve' };
  const logins = context.overdue ? undefined : awaitAccess(observation);
  if (logins) return logins;
  if (wait && now - primary.pod.readinessSince < CLONE_PATIENCE_MS) return wait;
  const removals = instances.flatMap(({ name, formerVolumes }) =>
    formerVolumes
      .filter(({ terminating }) => !terminating)
      .map((old): Decision<RemoveVolume | WriteStatus> => {
        const [target, check] = [referenceTo(old.object), checkOf(observation, primary, [])];
        return {
          reason: `Removing the old volume ${old.name}, now that the restored data serves`,
          command: { type: 'RemoveVolume', subject: old.name, instance: name, target, check },
        };
      }),
  );
  return removals.length > 0 ? removals : enterStage(restore, 'ending', 'The restored data serves');
});
