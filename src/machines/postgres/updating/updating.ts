import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { RemoveVolume } from '../../../actors/postgres/members/remove-volume.ts';
import type { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import type { RestartPostgres } from '../../../actors/postgres/members/restart-postgres.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import { digest } from '../../../lib/digest.ts';
import type { Verdict } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { announce, stalled, troubled } from '../../common/decisions.ts';
import { explain } from '../members/diagnosis.ts';
import { primaryOf } from '../members/health.ts';
import { replace } from '../resources/workloads.ts';
import type { Rule } from '../types.ts';
import { podNeed } from './change-reasons.ts';
import { changesAhead, nextChange } from './changes.ts';
import { disturbance, isSound, proofFor } from './one-at-a-time.ts';

export const awaitMembers: Rule = (observation) => {
  const change = nextChange(observation);
  return change
    ? disturbance(observation, change)
    : explain(
        observation,
        observation.instances.filter((instance) => !isSound(observation, instance)),
      );
};

export const restartNext: Rule<EnsureResource | RestartInstance | RestartPostgres> = (observation) => {
  const [change, primary] = [nextChange(observation), primaryOf(observation)];
  if (!change || !primary || disturbance(observation, change)) return undefined;
  const { kind, instance, why } = change;
  const proof = proofFor(observation, primary, change);
  if (kind === 'restart') return replace(observation, instance, why, proof);
  if (kind !== 'restartPostgres') return undefined;
  const reason = `Restarting PostgreSQL on the primary, ${instance.name}: ${why}`;
  const occasion = digest([instance.process?.object.metadata.uid, observation.resource.metadata.generation, why]);
  return {
    reason,
    command: {
      type: 'RestartPostgres',
      subject: instance.name,
      instance: instance.name,
      proof,
      notice: { type: 'Normal', reason: 'Restart', message: reason, occasion },
    },
  };
};

/** The claims go first. They last as long as the pod does, and keep upkeep from making the workload again. */
export const removeNext: Rule<RemoveResource | RemoveVolume> = (observation) => {
  const [change, primary] = [nextChange(observation), primaryOf(observation)];
  if (change?.kind !== 'remove' || !primary || disturbance(observation, change)) return undefined;
  const { name, volume, formerVolumes, workload, process } = change.instance;
  const claim = [...formerVolumes, ...(volume ? [volume] : [])].find(({ terminating }) => !terminating);
  if (claim) {
    const reason = `Removing ${name} and its volume ${claim.name}: ${change.why}`;
    const [target, proof] = [referenceTo(claim.object), proofFor(observation, primary, change)];
    return {
      reason,
      command: {
        type: 'RemoveVolume',
        subject: claim.name,
        instance: name,
        target,
        proof,
        notices: announce('ScaleDown', reason),
      },
    };
  }
  const next = workload ?? process?.object;
  return [...(next ? remove(next, change.why) : []), { reason: `Waiting for ${name} to stop` }];
};

/** Says why a change is not being made. */
export const obstacles: Rule = (observation) =>
  changesAhead(observation).flatMap(({ obstacle }): Verdict[] => {
    if (!obstacle?.cause) return obstacle ? [obstacle] : [];
    return [(obstacle.cause === 'DrainBlocked' ? troubled : stalled)(obstacle.cause, obstacle.reason)];
  });

/** Until it is clear whether the storage grows online. From then on, the restart is a change like any other. */
export const awaitFileSystem: Rule = (observation) => {
  const volume = observation.instances.find(
    (instance) => instance.volume?.remountSince && !podNeed(observation, instance),
  )?.volume;
  return volume && { reason: `Waiting for the file system of ${volume.name} to grow` };
};
