import type { CommonInstance } from '../../observe/common/instance.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';

/** What an engine says of its instances, for the rules that all engines share. */
export interface Members<I extends CommonInstance> {
  /** The one that takes writes, and that clients reach. */
  primaryOf(observation: CommonObservation<I>): I | undefined;
  /** It is the primary, or follows it. */
  isUp(observation: CommonObservation<I>, instance: I): boolean;
  /** Down, and not for a moment only. Restarting it takes nothing away. */
  isBroken(observation: CommonObservation<I>, instance: I): boolean;
  /** Why it would be unsafe to hand the primary's role to it. */
  candidateRefusal(observation: CommonObservation<I>, instance: I): string | undefined;
  bestCandidate(observation: CommonObservation<I>): I | undefined;
  whyNewPod(observation: CommonObservation<I>, instance: I): ChangeReason | undefined;
  /** Why a replica must restart, though its pod is as it should be. */
  whyServerRestart?(observation: CommonObservation<I>, instance: I): ChangeReason | undefined;
  whyRebuild(observation: CommonObservation<I>, instance: I): ChangeReason | undefined;
  rebuildRefusal(observation: CommonObservation<I>, instance: I): ChangeRefusal | undefined;
  /** The instance that a lone primary hands over to while it is rebuilt. */
  standIn(observation: CommonObservation<I>): I;
}

/** Something disruptive that an instance needs. */
export interface ChangeReason {
  why: string;
  /** A repair, or something that was asked for. No maintenance window holds it. */
  urgent: boolean;
  /** There is evidence that it will not work again as it is. */
  damaged?: boolean;
}

/** Why something cannot be done. With no `cause`, it is only not known yet whether it can. */
export interface ChangeRefusal {
  cause?: string;
  reason: string;
}

export const isPromotable = ({ group }: CommonInstance): boolean => group.name === undefined;

export function instanceNamed<I extends CommonInstance>(
  { instances }: CommonObservation<I>,
  name?: string,
): I | undefined {
  return instances.find((instance) => instance.name === name);
}

/** A container that crashes soon after it starts looks ready for a moment. */
export function isSteadilyUp<I extends CommonInstance>(
  members: Pick<Members<I>, 'isUp'>,
  observation: CommonObservation<I>,
  instance: I,
): boolean {
  return members.isUp(observation, instance) && !!instance.pod?.steady;
}

/** Autoscalers mark a node so before they evict its pods, and do not cordon it. */
const LEAVING = new Set(['ToBeDeletedByClusterAutoscaler', 'karpenter.sh/disrupted']);

export function isOnDrainedNode({ platform }: CommonObservation, { pod }: CommonInstance): boolean {
  const spec = platform.nodes.get(pod?.node ?? '')?.spec;
  return !!spec?.unschedulable || !!spec?.taints?.some(({ key }) => LEAVING.has(key));
}
