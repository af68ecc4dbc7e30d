import { isOpen } from '../../../api/common/maintenance-window.ts';
import { groupOf } from '../../../api/postgres/groups.ts';
import { names } from '../../../api/postgres/names.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { memoize } from '../../../lib/memoize.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { instanceNamed, isBroken, isPromotable, isUp, lockHolder, primaryOf } from '../members/health.ts';
import { runningOperation } from '../operations/run-status.ts';
import { bestCandidate, isOnDrainedNode } from '../switchover/candidates.ts';
import type { ChangeRefusal } from '../volumes/size.ts';
import {
  type ChangeReason,
  lowersALimit,
  rebuildRefusal,
  whyNewPod,
  whyPostgresRestart,
  whyRebuild,
} from './change-reasons.ts';

/** One disruptive step that the cluster has ahead of it. */
export interface Change extends ChangeReason {
  kind: 'failover' | 'switchover' | 'remove' | 'rebuild' | 'restart' | 'restartPostgres';
  /** What is restarted, rebuilt or removed. For a switchover, the primary; for a failover, the next one. */
  instance: Instance;
  /** It takes down something that works, so the other members must be up first. */
  needsOthersUp: boolean;
  /** Why it cannot be done. */
  refusal?: ChangeRefusal;
}

function requestedMoves(observation: Observation): Change[] {
  const operation = runningOperation(observation);
  const [primary, next] = [primaryOf(observation), instanceNamed(observation, operation?.status?.to)];
  const reason = { why: `the operation ${operation?.metadata.name} asks for it`, urgent: true, needsOthersUp: false };
  if (operation?.spec.type === 'Failover' && next && !lockHolder(observation))
    return [{ ...reason, kind: 'failover', instance: next }];
  const isAsked = operation?.spec.type === 'Switchover' && primary && primary.name === operation.status?.from;
  // It waits for a rebuild that began just as it was admitted.
  return isAsked && next && !next.volume?.rebuilding ? [{ ...reason, kind: 'switchover', instance: primary }] : [];
}

function drain(observation: Observation, primary: Instance): Change[] {
  if (!isOnDrainedNode(observation, primary) || observation.cluster.spec.instances === 1) return [];
  const why = `the node ${primary.pod?.node} is being drained`;
  const refusal = {
    cause: 'DrainBlocked',
    reason: `${primary.name} stays the primary though ${why}: no standby on another node can take over`,
  };
  return [
    {
      kind: 'switchover',
      instance: primary,
      why,
      urgent: true,
      needsOthersUp: false,
      refusal: bestCandidate(observation) ? undefined : refusal,
    },
  ];
}

/** Down for good, and not for the moment that a reconnect takes. Nothing is lost by taking it further down. */
function isGone(observation: Observation, instance: Instance): boolean {
  const { volume } = instance;
  return isBroken(observation, instance) || (!isUp(observation, instance) && (!volume?.bound || volume.terminating));
}

function rebuildOf(observation: Observation, instance: Instance, reason: ChangeReason): Change {
  const needsOthersUp = reason.damaged ? isUp(observation, instance) : !isGone(observation, instance);
  return { ...reason, kind: 'rebuild', instance, needsOthersUp, refusal: rebuildRefusal(observation, instance) };
}

function replicaChanges(observation: Observation, primary: Instance): Change[] {
  const replicas = observation.instances.filter((instance) => instance !== primary);
  const downFirst = replicas.toSorted((a, b) => Number(isUp(observation, a)) - Number(isUp(observation, b)));
  // A lone primary needs a second instance to hand over to, while it is rebuilt.
  const needsStandIn =
    observation.cluster.spec.instances === 1 &&
    !!whyRebuild(observation, primary) &&
    !rebuildRefusal(observation, primary)?.cause;
  const removals = downFirst
    .filter((instance) => !instance.wanted && !(needsStandIn && isPromotable(instance)))
    .map(
      (instance): Change => ({
        kind: 'remove',
        instance,
        why: 'the spec no longer asks for it',
        urgent: true,
        needsOthersUp: !isGone(observation, instance),
      }),
    );
  const others = downFirst.flatMap((instance): Change[] => {
    const rebuild = whyRebuild(observation, instance);
    const restart = instance.wanted && (whyNewPod(observation, instance) ?? whyPostgresRestart(observation, instance));
    return [
      ...(rebuild ? [rebuildOf(observation, instance, rebuild)] : []),
      ...(restart ? [{ ...restart, kind: 'restart' as const, instance, needsOthersUp: true }] : []),
    ];
  });
  const all = [...removals, ...others];
  return [...all.filter(({ needsOthersUp }) => !needsOthersUp), ...all.filter(({ needsOthersUp }) => needsOthersUp)];
}

function standIn(observation: Observation): Instance {
  const name = names.instance(observation.cluster.name, 2);
  return { name, wanted: false, group: groupOf(observation.cluster, name), formerVolumes: [] };
}

function primaryChanges(observation: Observation, primary: Instance): Change[] {
  const hasPeers = observation.instances.some((instance) => instance !== primary && isPromotable(instance));
  const change = (kind: Change['kind'], reason: ChangeReason): Change => ({
    ...reason,
    kind,
    instance: primary,
    needsOthersUp: true,
  });
  if (!primary.wanted)
    return [change('switchover', { why: `the spec no longer asks for ${primary.name}`, urgent: false })];
  const [rebuild, pod, parameters] = [whyRebuild, whyNewPod, whyPostgresRestart].map((why) =>
    why(observation, primary),
  );
  const changes: Change[] = [];
  if (rebuild) {
    const why = hasPeers ? rebuild.why : `it stands in for ${primary.name}, where ${rebuild.why}`;
    const step = hasPeers
      ? change('switchover', rebuild)
      : { ...change('rebuild', rebuild), why, instance: standIn(observation) };
    changes.push({ ...step, refusal: rebuildRefusal(observation, primary) });
  }
  if (pod) changes.push(change(hasPeers ? 'switchover' : 'restart', pod));
  if (parameters)
    changes.push(change(hasPeers && !lowersALimit(primary) ? 'switchover' : 'restartPostgres', parameters));
  return changes;
}

/** What the cluster has ahead of it, in order: what was asked for, then replicas, and the primary last. */
export const changesAhead = memoize((observation: Observation): Change[] => {
  if (isCuttingOver(observation.cluster.status)) return [];
  const primary = observation.store.gate.open ? primaryOf(observation) : undefined;
  const own = primary
    ? [...drain(observation, primary), ...replicaChanges(observation, primary), ...primaryChanges(observation, primary)]
    : [];
  return [...requestedMoves(observation), ...own];
});

export function waitsForWindow({ cluster, now }: Observation, { urgent, refusal }: Change): boolean {
  const windows = cluster.spec.maintenanceWindows;
  // A cluster that was never ready has no clients to spare.
  return (
    !urgent &&
    !refusal &&
    !!cluster.status.firstReadyAt &&
    windows.length > 0 &&
    !windows.some((window) => isOpen(window, now))
  );
}

export function nextChange(observation: Observation): Change | undefined {
  const next = changesAhead(observation).find(
    (change) => !change.refusal?.cause && !waitsForWindow(observation, change),
  );
  // While it is not known whether it can be done, nothing jumps ahead of it.
  return next?.refusal ? undefined : next;
}

export function describeChange({ kind, instance: { name }, why }: Change): string {
  const what = {
    failover: `fail over to ${name}`,
    switchover: `switch over from ${name}`,
    remove: `remove ${name}`,
    rebuild: `rebuild ${name}`,
    restart: `restart ${name}`,
    restartPostgres: `restart PostgreSQL on ${name}`,
  };
  return `${what[kind]} (${why})`;
}
