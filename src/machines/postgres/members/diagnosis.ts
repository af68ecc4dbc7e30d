import { whereIs } from '../../../api/postgres/admitted-hosts.ts';
import { MAX_ASYNCHRONOUS_LAG } from '../../../builders/postgres/configuration/patroni-dynamic.ts';
import { describeBytes, MiB } from '../../../lib/quantity.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { stalled, transientProblem } from '../../common/decisions.ts';
import { diagnosisOf } from '../../common/diagnosis/diagnoses.ts';
import { claimProblem, containerProblem, progressOfPod, warnedProblem } from '../../common/diagnosis/problems.ts';
import { isPromotable } from '../../common/members.ts';
import { fencedProblem } from '../fencing/fencing.ts';
import type { Rule } from '../types.ts';
import { sizeRefusal } from '../volumes/size.ts';
import { whyWALIsLost, withWALAsVolume } from '../volumes/wal-state.ts';
import { isUp, leaderOf, lockHolder, runsAsReplica } from './health.ts';
import { describeFullDisk } from './writes.ts';

export function allVolumesEmpty({ cluster }: Observation): Decision {
  if (cluster.status.upgrade?.stage === 'finishing')
    return stalled(
      'DataLost',
      'Every volume is empty on the new version. A RevertUpgrade operation goes back to the old ones',
    );
  // A cluster that came back without its status takes no operations.
  const remedy = cluster.status.dataID
    ? 'A Restore operation brings a backup back. To start empty, delete the cluster and its claims, and make it again'
    : 'If nothing is going to fill them, delete the cluster and its claims, and make it again, with source.restore to bring a backup back';
  return stalled('DataLost', `Every volume is empty, though this cluster had data. ${remedy}`);
}

function fullDiskProblem(observation: Observation, instance: Instance): Decision | undefined {
  const { probe, member } = instance.pod ?? {};
  const [{ server, walDisk } = {}, refusal] = [probe, member?.writeCheck?.refusal];
  // PostgreSQL stops when it cannot make the next WAL segment.
  const full = [probe, walDisk].find((disk) => disk && !server && disk.diskBytes - disk.usedBytes < 32 * MiB);
  // A standby still answers, but can neither follow nor be promoted.
  if (!full && refusal?.cause !== 'DiskFull') return undefined;
  const isWALVolume = full ? full === walDisk : refusal?.onWALVolume;
  return transientProblem('DiskFull', describeFullDisk(observation, instance, isWALVolume));
}

function storageProblem(observation: Observation, instance: Instance): Decision | undefined {
  const { name, wanted, volume } = instance;
  const refusal = wanted && !volume ? sizeRefusal(observation, instance) : undefined;
  if (refusal?.cause) return stalled(refusal.cause, `${name} has no volume. ${refusal.reason}`);
  const lost = whyWALIsLost(instance);
  const wayOut = observation.store.gate.open
    ? 'It must be cloned anew'
    : `Bring that back, or delete the claim ${volume?.name} too, so that the others start without it`;
  if (lost) return transientProblem('VolumeLost', `${name} cannot start: ${lost}. ${wayOut}`);
  const full = fullDiskProblem(observation, instance);
  if (full) return full;
  return claimProblem(observation, instance) ?? claimProblem(observation, withWALAsVolume(observation, instance));
}

function podProblem(observation: Observation, instance: Instance): Decision | undefined {
  const [{ cluster }, { name, pod }] = [observation, instance];
  if (pod?.problem) return containerProblem(observation, instance);
  if (pod?.member?.state !== 'start failed') return undefined;
  const why = diagnosisOf(observation, instance).logged ?? `${whereIs(cluster, name).log} says why`;
  return transientProblem('StartFails', `PostgreSQL does not start on ${name}: ${why}`);
}

function progressOf(instance: Instance): string {
  const [{ name, pod }, starting] = [instance, progressOfPod(instance)];
  if (starting || !pod) return starting ?? '';
  if (!pod.member) return `Waiting for ${name} to start`;
  if (pod.member.state !== 'running') return `Waiting for ${name}, where Patroni says "${pod.member.state}"`;
  return pod.ready ? `Waiting for ${name} to stream from the primary` : `Waiting for the pod of ${name} to be ready`;
}

function waitFor(observation: Observation, instance: Instance): Decision {
  const { warning, logged } = diagnosisOf(observation, instance);
  const [said, { probe, member } = {}] = [logged ?? warning?.message, instance.pod];
  // The error may be that of an earlier attempt, which this one has come further than.
  const isAdvancing = probe?.busy && probe.usedBytes > (probe.mostUsedBefore ?? Infinity);
  if (said && !isAdvancing) return { reason: `${progressOf(instance)}: ${said}` };
  const written = probe?.busy ? `, with ${describeBytes(probe.usedBytes)} on its disk` : '';
  const isStarting = member?.state === 'starting';
  const replayed = isStarting && probe?.replaying ? `, and PostgreSQL replays ${probe.replaying}` : '';
  // A clone, a rewind or a replay.
  return { reason: progressOf(instance) + written + replayed, isLengthy: !!probe?.busy || isStarting };
}

/** Says what is wrong with these instances, or else how far the first has come. */
export function explain(observation: Observation, down: Instance[]): Decision | undefined {
  const found = down.flatMap(
    (instance) =>
      fencedProblem(observation, instance) ??
      storageProblem(observation, instance) ??
      warnedProblem(observation, instance, '100m and 512Mi') ??
      podProblem(observation, instance) ??
      [],
  );
  return found.find(({ problem }) => problem) ?? found[0] ?? (down[0] && waitFor(observation, down[0]));
}

export const awaitInstances: Rule = (observation) => {
  const { instances, store } = observation;
  const down = instances.filter((instance) => !isUp(observation, instance));
  const first = down.filter(({ name }) => name === store.gate.first);
  const explanation = explain(observation, [...first, ...down]);
  if (!explanation || explanation.problem || leaderOf(observation) || !store.gate.open) return explanation;
  if (instances.filter(isPromotable).every(({ pod }) => pod?.report?.holds === 'nothing')) {
    return allVolumesEmpty(observation);
  }
  const [said] = down.flatMap((instance) => diagnosisOf(observation, instance).logged ?? []);
  return { reason: `There is no primary. Waiting for Patroni to elect one${said ? `: ${said}` : ''}` };
};

/** Until Patroni has named them, no standby may take over. */
export const awaitSynchronousStandbys: Rule = ({ instances, store }) => {
  if (!store.config?.synchronous_mode) return undefined;
  const wanted = Math.min(
    Number(store.config.synchronous_node_count),
    instances.filter(({ group }) => group.synchronous).length - 1,
  );
  if (wanted === 0 || (store.syncLeader === store.leader && store.syncStandbys.length >= wanted)) return undefined;
  return { reason: 'Waiting for Patroni to name the synchronous standbys' };
};

/** Patroni promotes no replica that may lack acknowledged commits. This says so, and names the way out. */
export const noSafeStandby: Rule = (observation) => {
  const { instances, store } = observation;
  const replicas = instances.filter((instance) => isPromotable(instance) && runsAsReplica(instance));
  const synchronous = !!store.config?.synchronous_mode;
  const lag = ({ pod }: Instance): number => (store.leaderLSN ?? 0) - (pod?.member?.lsn ?? 0);
  const mayLead = (instance: Instance): boolean =>
    synchronous
      ? !store.syncLeader || [store.syncLeader, ...store.syncStandbys].includes(instance.name)
      : lag(instance) <= MAX_ASYNCHRONOUS_LAG;
  const [best] = replicas.sort((a, b) => lag(a) - lag(b));
  if (!best || lockHolder(observation) || replicas.some(mayLead)) return undefined;
  const why = synchronous
    ? `was not a synchronous standby, so it may lack acknowledged commits${lag(best) > 0 ? `, in the last ${lag(best)} bytes of WAL` : ''}`
    : `is more than ${describeBytes(MAX_ASYNCHRONOUS_LAG)} behind`;
  const waysOut = `Bring back ${store.syncLeader ?? 'the primary'}, or accept the loss with a Failover operation`;
  return transientProblem(
    'NoSafeStandby',
    `There is no primary, and no replica is promoted: the best, ${best.name}, ${why}. ${waysOut}`,
  );
};
