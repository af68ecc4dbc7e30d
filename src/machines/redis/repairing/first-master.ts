import type { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import { annotations } from '../../../api/common/names.ts';
import { exactReferenceTo } from '../../../api/common/objects.ts';
import { forbidsFailover } from '../../../builders/redis/transport.ts';
import { canonical } from '../../../lib/digest.ts';
import { allOf, type RedisInstance, type RedisObservation } from '../../../observe/redis/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, stalled, warningEvent } from '../../common/decisions.ts';
import { explainDown } from '../members/diagnosis.ts';
import { masterOf } from '../members/health.ts';
import type { RedisRule } from '../types.ts';

// With no master left, and no replica that a Sentinel would promote, the server with the newest data becomes the master.

/** It has said what it holds, and that no longer changes. */
function isAtRest({ pod }: RedisInstance): boolean {
  return !!pod?.reachable && (pod.member?.state === 'waiting' || pod.member?.isPromotable !== undefined);
}

/** It cannot have keys that the others lack, or the user has given those up by deleting its claim or its pod. */
export function holdsNothing({ now }: RedisObservation, { pod, volume }: RedisInstance): boolean {
  const mayRun = !!pod?.member && !(Date.parse(pod.object.metadata.deletionTimestamp ?? '') < now);
  return !mayRun && !(volume?.bound && !volume.terminating && !volume.lost);
}

/** A master has every write on its volume unless it lost power. A replica that still runs has lost none. */
export function newestOf(instances: RedisInstance[]): RedisInstance | undefined {
  const copies = instances.flatMap((instance) => {
    const { position, state } = instance.pod?.member ?? {};
    return position ? [{ instance, ...position, isRunning: state === 'running' }] : [];
  });
  const latest = copies.filter(({ epoch }) => epoch === Math.max(...copies.map((each) => each.epoch)));
  const [furthest] = latest.sort((a, b) => b.offset - a.offset || Number(b.isRunning) - Number(a.isRunning));
  return (furthest?.isRunning ? furthest : (latest.find(({ wasMaster }) => wasMaster) ?? furthest))?.instance;
}

function awaitSentinels({ instances, group }: RedisObservation): Decision | undefined {
  const mayFailOver = !(group && forbidsFailover(group)) && instances.some(({ pod }) => pod?.member?.isPromotable);
  return mayFailOver ? { reason: 'There is no master. Waiting for the Sentinels to choose one' } : undefined;
}

function awaitReport(observation: RedisObservation, silent: RedisInstance): Decision | undefined {
  const why = explainDown(observation, [silent]);
  if (!why || !observation.cluster.status.dataID || silent.pod?.reachable) return why;
  const holder = silent.volume ? `the claim ${silent.volume.name}` : 'its pod';
  return {
    ...why,
    reason: `There is no master, and ${silent.name} may have the newest keys. Bring it back, or give them up by deleting ${holder}. ${why.reason}`,
  };
}

function allEmpty({ instances }: RedisObservation): Decision {
  const damaged = instances.find(({ pod }) => pod?.member?.hasDamagedData);
  const what = damaged
    ? `The append-only file of ${damaged.name} is damaged, and no other server has data. It is in /data/damaged`
    : 'Every volume is empty, though this group had data';
  return stalled('DataLost', `${what}. To start empty, delete the group and its claims, and make it again`);
}

function letIn(
  observation: RedisObservation,
  server: RedisInstance | undefined,
  hasData: boolean,
): Decision<PatchMetadata> | undefined {
  const { cluster, group } = observation;
  const { name, pod } = server ?? {};
  if (!name || !pod?.member) return undefined;
  // An earlier file could have it copy a server that the group has taken over from.
  if (pod.member.configVersion !== group?.version) return { reason: `Waiting for ${name} to take up the settings` };
  const epochs = allOf(observation).flatMap((each) => [
    each.pod?.member?.epoch ?? 0,
    each.pod?.member?.position?.epoch ?? 0,
  ]);
  const gate = canonical({ incarnation: pod.member.incarnation, epoch: Math.max(...epochs) + 1 });
  const reason = `Starting ${name} as the master, ${hasData ? 'since it has the newest data' : 'with no keys'}`;
  const events =
    !hasData && cluster.status.dataID
      ? warningEvent('KeysLost', `${reason}. Every server has stopped, and without storage their keys went with them`)
      : normalEvent('FirstMaster', reason);
  return {
    reason,
    command: {
      type: 'PatchMetadata',
      subject: name,
      target: exactReferenceTo(pod.object),
      annotations: { [annotations.gate]: gate },
      events,
    },
  };
}

export const startNewest: RedisRule<PatchMetadata> = (observation) => {
  const { cluster, instances, group } = observation;
  const resting = instances.filter(isAtRest);
  if (masterOf(observation) || resting.length === 0 || !group?.isAccepted) return undefined;
  const chosen = instances.find(({ pod }) => pod?.isLetIn);
  if (chosen) return { reason: `Waiting for ${chosen.name} to start as the master` };
  const silent = instances.find((instance) => !isAtRest(instance) && !holdsNothing(observation, instance));
  const wait = silent ? awaitReport(observation, silent) : awaitSentinels(observation);
  if (wait) return wait;
  const newest = newestOf(resting);
  const hadData = cluster.status.dataID && !group.upstream && resting.some(({ pod }) => pod?.volume);
  if (!newest && hadData) return allEmpty(observation);
  return letIn(observation, newest ?? resting[0], !!newest);
};
