import { isStandby } from '../../../api/postgres/cluster.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { ReplicationCheck } from '../../../postgres/replication-check.ts';
import type { Decision } from '../../cluster/types.ts';
import { awaitLeftovers } from '../backups/backlog.ts';
import { awaitSettings } from '../configuration/loaded-settings.ts';
import { explain } from '../members/diagnosis.ts';
import { isBroken, isDelayed, isFollowing, isRecovering, isUp, primaryOf } from '../members/health.ts';
import { whyPostgresRestart } from './change-reasons.ts';
import type { Change } from './changes.ts';

/** A container that crashes soon after it starts looks ready for a moment. */
export function isHealthy(observation: Observation, instance: Instance): boolean {
  return isUp(observation, instance) && !!instance.pod?.steady;
}

/** What must pass before this change may begin. One member at a time: every other has to be up. */
export function waitBeforeChange(
  observation: Observation,
  { needsOthersUp, kind, instance }: Change,
): Decision | undefined {
  const leftovers = kind === 'rebuild' || kind === 'remove' ? awaitLeftovers(observation, instance) : undefined;
  if (!needsOthersUp) return leftovers;
  // Those that are leaving together do not wait for each other.
  const isLeavingToo = (other: Instance): boolean =>
    kind === 'remove' && !other.wanted && !isHealthy(observation, other);
  const others = observation.instances.filter(
    (other) => other === primaryOf(observation) || (other !== instance && !isLeavingToo(other)),
  );
  // A restart in the middle of a rewind would ruin the data directory.
  const isStarting = instance.pod?.member?.state !== 'running' && !isBroken(observation, instance);
  const isBusy = kind === 'restart' && (isStarting || isRecovering(observation, instance));
  const down = [...others.filter((other) => !isHealthy(observation, other)), ...(isBusy ? [instance] : [])];
  return explain(observation, down) ?? awaitSettings(observation) ?? leftovers;
}

/** That the primary is one, and that these replicas of it are as well as they look. */
export function checkOf(observation: Observation, primary: Instance, replicas: Instance[]): ReplicationCheck {
  const following = replicas.filter((instance) => isFollowing(observation, instance));
  // A standby stops replaying when its primary has a higher limit than it has.
  const mayLag = (instance: Instance): boolean => isDelayed(instance) || !!whyPostgresRestart(observation, instance);
  return {
    primary: primary.name,
    standby: isStandby(observation.cluster),
    caughtUp: following.filter((instance) => !mayLag(instance)).map(({ name }) => name),
    streaming: following.filter(mayLag).map(({ name }) => name),
  };
}

/** The target only has to be a standby: it may be restarted, or removed, for the very reason that it lags. */
export function checkBefore(
  observation: Observation,
  primary: Instance,
  { needsOthersUp, instance }: Change,
): ReplicationCheck {
  const check = checkOf(
    observation,
    primary,
    needsOthersUp ? observation.instances.filter((other) => other !== instance) : [],
  );
  return isFollowing(observation, instance) ? { ...check, streaming: [...check.streaming, instance.name] } : check;
}
