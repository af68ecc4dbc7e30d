import { STANDBY_FLOORS } from '../../api/parameters.ts';
import type { Instance, Observation } from '../../api/observation.ts';
import type { Operation } from '../../api/operation.ts';
import { amountOf, describeBytes, MiB } from '../../api/quantity.ts';
import { SECOND } from '../../api/time.ts';
import { templateRefusal } from './admission.ts';
import { isBroken, isDelayed, leaderOf } from './health.ts';
import { whyItCannotRejoin } from './rejoin.ts';
import { fullness, misfitOf, sizeOfNewVolume } from './volumes.ts';
import { isStale } from './workloads.ts';

/** Something disruptive that an instance needs. */
export interface Need {
  why: string;
  /** A repair, or something that was asked for. No maintenance window holds it. */
  urgent: boolean;
}

/** Storage that grows online also says that it waits for a remount, until its kubelet gets round to it. */
const ONLINE_RESIZE_MS = 90 * SECOND;
const NEARLY_FULL = 0.9;

export function runningOperation({ operations: [first], cluster }: Observation): Operation | undefined {
  return first?.status?.phase === 'Running' && first.status.clusterUID === cluster.uid ? first : undefined;
}

function askedFor(observation: Observation, uid?: string): Need | undefined {
  const operation = runningOperation(observation);
  return uid && operation?.status?.replaces?.includes(uid)
    ? { why: `the operation ${operation.metadata.name} asks for it`, urgent: true }
    : undefined;
}

function remountNeed(observation: Observation, instance: Instance): Need | undefined {
  const { volume, process, group } = instance;
  if (!volume?.remountSince || !process || process.createdAt > volume.remountSince) return undefined;
  const isDire = fullness(instance) >= NEARLY_FULL || isBroken(observation, instance);
  if (!isDire && observation.now - volume.remountSince < ONLINE_RESIZE_MS) return undefined;
  return {
    why: 'its volume must be mounted again to grow',
    urgent: isDire || volume.requestedBytes > amountOf(group.storage.size),
  };
}

/** Why it needs a new pod. */
export function podNeed(observation: Observation, instance: Instance): Need | undefined {
  if (!instance.process || instance.process.terminating || templateRefusal(observation)) return undefined;
  const stale = isStale(observation, instance) ? { why: 'its pod template has changed', urgent: false } : undefined;
  const remount = remountNeed(observation, instance);
  return (
    askedFor(observation, instance.process.object.metadata.uid) ?? (remount?.urgent ? remount : (stale ?? remount))
  );
}

function pendingOn(instance?: Instance): { all: string[]; lowered: string[] } {
  const changes = Object.entries(
    instance?.process?.terminating ? {} : (instance?.process?.member?.pendingRestart ?? {}),
  );
  const lowered = changes.filter(([name, { from, to }]) => STANDBY_FLOORS.includes(name) && Number(to) < Number(from));
  return { all: changes.map(([name]) => name), lowered: lowered.map(([name]) => name) };
}

/** No standby can take a lower limit before its primary has, so a switchover would not help. */
export function lowersALimit(instance: Instance): boolean {
  return pendingOn(instance).lowered.length > 0;
}

/** Why PostgreSQL must restart, as PostgreSQL itself says. */
export function parameterNeed(observation: Observation, instance: Instance): Need | undefined {
  const leader = leaderOf(observation);
  const { all, lowered } = pendingOn(instance);
  // A delayed replica would come back with the higher limit, which does no harm, and so restart for ever.
  const mayLower = instance === leader || (!!leader && !lowersALimit(leader) && !isDelayed(instance));
  const due = all.filter((name) => mayLower || !lowered.includes(name));
  return due.length > 0 ? { why: `${due.sort().join(', ')} can only change at a restart`, urgent: false } : undefined;
}

/** The scheduler found a node that would do, were it not for the volume. */
function strandedVolume({ platform }: Observation, instance: Instance, isCurrent: boolean): string | undefined {
  const { volume, process } = instance;
  const said = process?.trouble?.cause === 'Unschedulable' ? process.trouble.message : '';
  if (!volume?.node || !/volume.*node affinity/i.test(said)) return undefined;
  const node = platform.nodes.get(volume.node);
  if (!node) return `its volume was on the node ${volume.node}, which is gone`;
  // A node that is cordoned or down comes back, and the volume with it.
  const isUsable =
    !node.spec?.unschedulable && !node.spec?.taints?.some(({ key }) => key.startsWith('node.kubernetes.io/'));
  const isPlacement = /Pod's node affinity|pod (anti-)?affinity|topology spread|untolerated taint/.test(said);
  return isUsable && isPlacement && isCurrent ? 'its volume cannot follow it to where it must run' : undefined;
}

function damageOf(observation: Observation, instance: Instance): string | undefined {
  const { volume, workload } = instance;
  if (!volume) return workload && 'its volume is gone';
  if (volume.terminating || volume.lost) return 'its volume was deleted';
  return (
    strandedVolume(observation, instance, !isStale(observation, instance)) ?? whyItCannotRejoin(observation, instance)
  );
}

/** Why it needs a new volume. */
export function rebuildNeed(observation: Observation, instance: Instance): Need | undefined {
  const { wanted, volume } = instance;
  if (!wanted || templateRefusal(observation)) return undefined;
  const damage = damageOf(observation, instance);
  if (damage) return { why: damage, urgent: true };
  const misfit = volume?.bound && misfitOf(instance, volume);
  return askedFor(observation, volume?.object.metadata.uid) ?? (misfit ? { why: misfit, urgent: false } : undefined);
}

export function wouldShrink(observation: Observation, instance: Instance): boolean {
  return (
    sizeOfNewVolume(observation, instance) < (leaderOf(observation)?.volume?.requestedBytes ?? 0) ||
    sizeOfNewVolume(observation, instance) < (instance.volume?.requestedBytes ?? 0)
  );
}

/** Why a new volume for it would be of no use. Until the primary has been measured, that is not known. */
export function rebuildObstacle(
  observation: Observation,
  instance: Instance,
): { cause?: string; reason: string } | undefined {
  const { className } = instance.group.storage;
  if (className && className !== instance.volume?.className && !observation.platform.storageClasses.has(className)) {
    return {
      cause: 'NoStorageClass',
      reason: `${instance.name} keeps its volume, since the storage class ${className} does not exist`,
    };
  }
  if (!wouldShrink(observation, instance)) return undefined;
  const probe = leaderOf(observation)?.process?.probe;
  if (!probe || observation.now - probe.at > 60 * SECOND) return { reason: 'Measuring the data' };
  const [data, size] = [probe.usedBytes - probe.walBytes, sizeOfNewVolume(observation, instance)];
  // A fifth is for the WAL that slots may hold.
  const needed = (data + 128 * MiB) / 0.8;
  if (needed <= size) return undefined;
  const reason = `The data would not fit in ${describeBytes(size)}: it takes ${describeBytes(data)}, and needs ${describeBytes(needed)} with room for WAL`;
  return { cause: 'DataDoesNotFit', reason };
}
