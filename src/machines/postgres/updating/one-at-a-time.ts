import { isStandby } from '../../../api/postgres/cluster.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { ReplicationCheck } from '../../../postgres/replication-check.ts';
import type { Decision } from '../../cluster/types.ts';
import { isSteadilyUp } from '../../common/members.ts';
import type { Change } from '../../common/updating/changes.ts';
import { othersDown } from '../../common/updating/due-change.ts';
import { awaitLeftovers } from '../backups/backlog.ts';
import { awaitSettings } from '../configuration/loaded-settings.ts';
import { explain } from '../members/diagnosis.ts';
import { isBroken, isDelayed, isFollowing, isRecovering, isUp, primaryOf } from '../members/health.ts';
import { awaitImageCheck } from '../upgrading/image.ts';
import { whyPostgresRestart } from './change-reasons.ts';

export const isHealthy = (observation: Observation, instance: Instance): boolean =>
  isSteadilyUp({ isUp }, observation, instance);

/** What must pass before this change may begin. One member at a time: every other has to be up. */
export function waitBeforeChange(observation: Observation, change: Change<Instance>): Decision | undefined {
  const { needsOthersUp, kind, instance, urgent } = change;
  const leftovers = kind === 'rebuild' || kind === 'remove' ? awaitLeftovers(observation, instance) : undefined;
  if (!needsOthersUp) return leftovers;
  // A restart in the middle of a rewind would ruin the data directory.
  const isStarting = instance.pod?.member?.state !== 'running' && !isBroken(observation, instance);
  const isBusy = kind === 'restart' && (isStarting || isRecovering(observation, instance));
  const down = [...othersDown({ isUp, primaryOf }, observation, change), ...(isBusy ? [instance] : [])];
  return (
    explain(observation, down) ??
    awaitSettings(observation) ??
    leftovers ??
    (urgent ? undefined : awaitImageCheck(observation))
  );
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
  { needsOthersUp, instance }: Change<Instance>,
): ReplicationCheck {
  const check = checkOf(
    observation,
    primary,
    needsOthersUp ? observation.instances.filter((other) => other !== instance) : [],
  );
  return isFollowing(observation, instance) ? { ...check, streaming: [...check.streaming, instance.name] } : check;
}
