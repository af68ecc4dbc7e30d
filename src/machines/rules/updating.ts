import { exactReferenceTo, referenceTo } from '../../api/objects.ts';
import type { Instance } from '../../api/observation.ts';
import type { Verdict } from '../chart-types.ts';
import { disturbance, isSound, proofFor } from './calm.ts';
import { changesAhead, nextChange } from './changes.ts';
import { explain } from './diagnosis.ts';
import { isBroken, primaryOf } from './health.ts';
import { podNeed } from './needs.ts';
import { announce, type Rule, remove, stalled, troubled } from './rule.ts';
import { isStale, replace } from './workloads.ts';

/** An instance that is down anyway gets its new pod at once, unless that template has just failed another. */
export const repairBroken: Rule = (observation) => {
  const isTrying = (instance: Instance): boolean =>
    !!instance.process && !isStale(observation, instance) && !instance.process.steady;
  for (const instance of observation.instances) {
    const need =
      isBroken(observation, instance) &&
      instance.volume &&
      !instance.volume.terminating &&
      podNeed(observation, instance);
    const peers = observation.instances.filter(
      (other) => other !== instance && other.group.name === instance.group.name,
    );
    const isUnproven = isStale(observation, instance) && !instance.volume?.rebuilding && peers.some(isTrying);
    if (need && !isUnproven) return replace(observation, instance, `it is down, and ${need.why}`);
  }
  return undefined;
};

export const awaitMembers: Rule = (observation) => {
  const change = nextChange(observation);
  return change
    ? disturbance(observation, change)
    : explain(
        observation,
        observation.instances.filter((instance) => !isSound(observation, instance)),
      );
};

export const restartNext: Rule = (observation) => {
  const [change, primary] = [nextChange(observation), primaryOf(observation)];
  if (!change || !primary || disturbance(observation, change)) return undefined;
  const { kind, instance, why } = change;
  const proof = proofFor(observation, primary, change);
  if (kind === 'restart') return replace(observation, instance, why, proof);
  if (kind !== 'restartPostgres') return undefined;
  const reason = `Restarting PostgreSQL on the primary, ${instance.name}: ${why}`;
  return {
    reason,
    command: {
      type: 'RestartPostgres',
      subject: instance.name,
      instance: instance.name,
      proof,
      notices: announce('Restart', reason),
    },
  };
};

/** The claims go first. They last as long as the pod does, and keep upkeep from making the workload again. */
export const removeNext: Rule = (observation) => {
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

/** An instance that never got storage holds nothing, so it can go with no primary to prove anything. */
export const removeUnborn: Rule = ({ instances }) =>
  instances.flatMap(({ wanted, volume, formerVolumes, workload }): Verdict[] => {
    if (wanted || volume?.bound || volume?.rebuilding || formerVolumes.length > 0) return [];
    const why = 'the spec no longer asks for it, and it never held data';
    if (volume && !volume.terminating) return remove(volume.object, why, exactReferenceTo(volume.object));
    return workload ? remove(workload, why) : [];
  });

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
