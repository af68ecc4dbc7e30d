import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import {
  type ChangeReason,
  type ChangeRefusal,
  instanceNamed,
  isOnDrainedNode,
  isPromotable,
  type Members,
} from '../members.ts';
import { runningOperation } from '../operations/run-status.ts';

/** One disruptive step that the cluster has ahead of it. */
export interface Change<I extends CommonInstance = CommonInstance> extends ChangeReason {
  kind: 'failover' | 'switchover' | 'remove' | 'rebuild' | 'restart' | 'restartServer';
  /** What is restarted, rebuilt or removed. For a switchover, the primary; for a failover, the next one. */
  instance: I;
  /** What it does, where its kind does not say that well. */
  description?: string;
  /** It takes down something that works, so the other members must be up first. */
  needsOthersUp: boolean;
  /** Why it cannot be done. */
  refusal?: ChangeRefusal;
}

function drain<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  primary: I,
): Change<I>[] {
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
      refusal: members.bestCandidate(observation) ? undefined : refusal,
    },
  ];
}

/** Down for good, and not for the moment that a reconnect takes. Nothing is lost by taking it further down. */
function isGone<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  instance: I,
): boolean {
  const { volume } = instance;
  return (
    members.isBroken(observation, instance) ||
    (!members.isUp(observation, instance) && (!volume?.bound || volume.terminating))
  );
}

function rebuildOf<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  instance: I,
  reason: ChangeReason,
): Change<I> {
  const needsOthersUp = reason.damaged ? members.isUp(observation, instance) : !isGone(members, observation, instance);
  return {
    ...reason,
    kind: 'rebuild',
    instance,
    needsOthersUp,
    refusal: members.rebuildRefusal(observation, instance),
  };
}

function replicaChanges<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  primary: I,
): Change<I>[] {
  const replicas = observation.instances.filter((instance) => instance !== primary && !instance.fenced);
  const downFirst = replicas.toSorted(
    (a, b) => Number(members.isUp(observation, a)) - Number(members.isUp(observation, b)),
  );
  // A lone primary needs a second instance to hand over to, while it is rebuilt.
  const needsStandIn =
    observation.cluster.spec.instances === 1 &&
    !!members.whyRebuild(observation, primary) &&
    !members.rebuildRefusal(observation, primary)?.cause;
  const removals = downFirst
    .filter((instance) => !instance.wanted && !(needsStandIn && isPromotable(instance)))
    .map(
      (instance): Change<I> => ({
        kind: 'remove',
        instance,
        why: 'the spec no longer asks for it',
        urgent: true,
        needsOthersUp: !isGone(members, observation, instance),
      }),
    );
  const others = downFirst.flatMap((instance): Change<I>[] => {
    const rebuild = members.whyRebuild(observation, instance);
    const restart =
      instance.wanted &&
      (members.whyNewPod(observation, instance) ?? members.whyServerRestart?.(observation, instance));
    return [
      ...(rebuild ? [rebuildOf(members, observation, instance, rebuild)] : []),
      ...(restart ? [{ ...restart, kind: 'restart' as const, instance, needsOthersUp: true }] : []),
    ];
  });
  const all = [...removals, ...others];
  return [...all.filter(({ needsOthersUp }) => !needsOthersUp), ...all.filter(({ needsOthersUp }) => needsOthersUp)];
}

function primaryChanges<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  primary: I,
): Change<I>[] {
  const hasPeers = observation.instances.some((instance) => instance !== primary && isPromotable(instance));
  const change = (kind: Change['kind'], reason: ChangeReason): Change<I> => ({
    ...reason,
    kind,
    instance: primary,
    needsOthersUp: true,
  });
  if (!primary.wanted)
    return [change('switchover', { why: `the spec no longer asks for ${primary.name}`, urgent: false })];
  const [rebuild, pod] = [members.whyRebuild(observation, primary), members.whyNewPod(observation, primary)];
  const changes: Change<I>[] = [];
  if (rebuild) {
    const why = hasPeers ? rebuild.why : `it stands in for ${primary.name}, where ${rebuild.why}`;
    const step = hasPeers
      ? change('switchover', rebuild)
      : { ...change('rebuild', rebuild), why, instance: members.standIn(observation) };
    changes.push({ ...step, refusal: members.rebuildRefusal(observation, primary) });
  }
  if (pod) changes.push(change(hasPeers ? 'switchover' : 'restart', pod));
  return changes;
}

function requestedSwitchover<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
): Change<I>[] {
  const { spec, status, metadata } = runningOperation(observation) ?? {};
  const [primary, next] = [members.primaryOf(observation), instanceNamed(observation, status?.to)];
  const isAsked = spec?.type === 'Switchover' && primary && primary.name === status?.from;
  const why = `the operation ${metadata?.name} asks for it`;
  // It waits for a rebuild that began just as it was admitted.
  return isAsked && next && !next.volume?.rebuilding
    ? [{ kind: 'switchover', instance: primary, why, urgent: true, needsOthersUp: false }]
    : [];
}

/** In order: what was asked for, then replicas, and the primary last. Without `primary`, only what was asked for. */
export function changesOf<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  primary?: I,
): Change<I>[] {
  const own = primary
    ? [drain, replicaChanges, primaryChanges].flatMap((changes) => changes(members, observation, primary))
    : [];
  return [...requestedSwitchover(members, observation), ...own];
}

export function describeChange({ kind, instance: { name }, why, description }: Change): string {
  const what = {
    failover: `fail over to ${name}`,
    switchover: `switch over from ${name}`,
    remove: `remove ${name}`,
    rebuild: `rebuild ${name}`,
    restart: `restart ${name}`,
    restartServer: `restart the server on ${name}`,
  };
  return `${description ?? what[kind]} (${why})`;
}
