import { isStandby } from '../../../api/postgres/cluster.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Proof } from '../../../postgres/replication-check.ts';
import type { Verdict } from '../../cluster/types.ts';
import { awaitSettings } from '../configuration/loaded-settings.ts';
import { explain } from '../members/diagnosis.ts';
import { isBroken, isDelayed, isFollowing, isRecovering, isUp, primaryOf } from '../members/health.ts';
import { parameterNeed } from './change-reasons.ts';
import type { Change } from './changes.ts';

/** A container that crashes soon after it starts looks ready for a moment. */
export function isSound(observation: Observation, instance: Instance): boolean {
  return isUp(observation, instance) && !!instance.process?.steady;
}

/** What must pass before this change may begin. One member at a time: every other has to be up. */
export function disturbance(observation: Observation, { careful, kind, instance }: Change): Verdict | undefined {
  if (!careful) return undefined;
  // Those that are leaving together do not wait for each other.
  const isLeavingToo = (other: Instance): boolean => kind === 'remove' && !other.wanted && !isSound(observation, other);
  const others = observation.instances.filter(
    (other) => other === primaryOf(observation) || (other !== instance && !isLeavingToo(other)),
  );
  // A restart in the middle of a rewind would ruin the data directory.
  const isStarting = instance.process?.member?.state !== 'running' && !isBroken(observation, instance);
  const isBusy = kind === 'restart' && (isStarting || isRecovering(observation, instance));
  const down = [...others.filter((other) => !isSound(observation, other)), ...(isBusy ? [instance] : [])];
  return explain(observation, down) ?? awaitSettings(observation);
}

/** That the primary is one, and that these replicas of it are as well as they look. */
export function proofOf(observation: Observation, primary: Instance, replicas: Instance[]): Proof {
  const following = replicas.filter((instance) => isFollowing(observation, instance));
  // A standby stops replaying when its primary has a higher limit than it has.
  const mayLag = (instance: Instance): boolean => isDelayed(instance) || !!parameterNeed(observation, instance);
  return {
    primary: primary.name,
    standby: isStandby(observation.cluster),
    caughtUp: following.filter((instance) => !mayLag(instance)).map(({ name }) => name),
    streaming: following.filter(mayLag).map(({ name }) => name),
  };
}

/** The target only has to be a standby: it may be restarted, or removed, for the very reason that it lags. */
export function proofFor(observation: Observation, primary: Instance, { careful, instance }: Change): Proof {
  const proof = proofOf(
    observation,
    primary,
    careful ? observation.instances.filter((other) => other !== instance) : [],
  );
  return isFollowing(observation, instance) ? { ...proof, streaming: [...proof.streaming, instance.name] } : proof;
}
