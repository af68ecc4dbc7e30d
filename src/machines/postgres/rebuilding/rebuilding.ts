import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { RemoveVolume } from '../../../actors/postgres/members/remove-volume.ts';
import type { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import type { StartRebuild } from '../../../actors/postgres/members/start-rebuild.ts';
import { generationOf } from '../../../api/common/child-names.ts';
import { dataClaimOf, referenceTo } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import type { Volume } from '../../../observe/common/instance.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure, remove } from '../../common/child-objects.ts';
import { normalEvent, stalled } from '../../common/decisions.ts';
import type { Change } from '../../common/updating/changes.ts';
import { explain } from '../members/diagnosis.ts';
import { isUp, primaryOf } from '../members/health.ts';
import { replace } from '../resources/workloads.ts';
import type { Rule } from '../types.ts';
import { rebuildRefusal, whyRebuild } from '../updating/change-reasons.ts';
import { nextChange } from '../updating/changes.ts';
import { beingRebuilt } from '../updating/due-change.ts';
import { checkBefore, checkOf, isHealthy, waitBeforeChange } from '../updating/one-at-a-time.ts';
import { newClaim, sameClaim } from '../volumes/volumes.ts';

export const beginRebuild: Rule<StartRebuild> = (observation) => {
  const [change, primary] = [nextChange(observation), primaryOf(observation)];
  if (change?.kind !== 'rebuild' || !primary || waitBeforeChange(observation, change)) return undefined;
  const { instance, why } = change;
  const { name, volume, workload } = instance;
  const mounted = dataClaimOf(workload?.spec?.template.spec);
  // An upgrade has claims of this name that are not the instance's.
  const claims = observation.children
    .filter(({ kind }) => kind === 'PersistentVolumeClaim')
    .map(({ metadata }) => metadata.name);
  const used = [volume?.name, mounted, ...claims.filter((each) => each === names.volume(name, generationOf(each)))];
  const generation = Math.max(...used.map((each) => (each ? generationOf(each) : 0))) + 1;
  const rebuildAttempt = change.damaged && volume?.rebuilding ? volume.rebuildAttempt + 1 : 1;
  const manifest = newClaim(observation, instance, names.volume(name, generation), { rebuilding: why, rebuildAttempt });
  const reason = `Cloning ${name} from ${primary.name} onto a new volume: ${why}`;
  const check = checkBefore(observation, primary, change);
  return {
    reason,
    command: {
      type: 'StartRebuild',
      subject: name,
      instance: name,
      manifest,
      missing: volume ? undefined : mounted,
      check,
      events: normalEvent('Rebuild', reason),
    },
  };
};

export const moveToNewVolume: Rule<EnsureResource | RemoveResource | RestartInstance> = (observation) => {
  const [instance, primary] = [beingRebuilt(observation), primaryOf(observation)];
  const pod = instance?.pod;
  if (!instance || !primary || !pod || pod.volume === instance.volume?.name) return undefined;
  if (pod.terminating) return explain(observation, [instance]);
  // A failover may have chosen it since the rebuild began. Its old volume is then the one to keep.
  if (instance === primary && instance.volume)
    return remove(instance.volume.object, `${instance.name} has become the primary`);
  // Another member may have gone down since the rebuild began.
  const change: Change<Instance> = {
    kind: 'rebuild',
    instance,
    why: 'it moves to its new volume',
    urgent: true,
    needsOthersUp: isUp(observation, instance),
  };
  return (
    waitBeforeChange(observation, change) ??
    replace(observation, instance, change.why, checkBefore(observation, primary, change))
  );
};

export const awaitClone: Rule = (observation) => {
  const instance = beingRebuilt(observation);
  return instance && !isHealthy(observation, instance) ? explain(observation, [instance]) : undefined;
};

function removeOldVolume(
  observation: Observation,
  primary: Instance,
  instance: Instance,
  old: Volume,
): Decision<RemoveVolume> {
  const reason = `Removing the old volume ${old.name}, now that ${instance.name} has caught up on ${instance.volume?.name}`;
  const [target, check] = [referenceTo(old.object), checkOf(observation, primary, [instance])];
  const events = normalEvent('Rebuilt', reason);
  return {
    reason,
    command: { type: 'RemoveVolume', subject: old.name, instance: instance.name, target, check, events },
  };
}

/** Old data goes only once the primary has confirmed that the new copy follows it. */
export const retireOldVolumes: Rule<EnsureResource | RemoveVolume> = (observation) => {
  const [instance, primary] = [beingRebuilt(observation), primaryOf(observation)];
  if (
    !instance?.volume ||
    !primary ||
    instance.pod?.volume !== instance.volume.name ||
    !isHealthy(observation, instance)
  )
    return undefined;
  const old = instance.formerVolumes.find(({ terminating }) => !terminating);
  if (!old) return ensure(observation, sameClaim(observation, instance, instance.volume, { rebuilding: undefined }));
  return removeOldVolume(observation, primary, instance, old);
};

/** A volume that was tried and given up holds nothing of its own, so long as an older one stays. */
export const removeFailedAttempts: Rule<RemoveResource> = (observation) =>
  observation.instances.flatMap(({ formerVolumes, pod }) => {
    const former = formerVolumes.filter(({ terminating }) => !terminating);
    return former
      .filter(
        ({ name, rebuilding }) =>
          rebuilding &&
          name !== pod?.volume &&
          former.some((older) => !older.rebuilding && generationOf(older.name) < generationOf(name)),
      )
      .flatMap(({ object }) => remove(object, 'the copy on it did not work'));
  });

/** Those that a restore left, since its data started only after it was given up. */
export const retireReplacedVolumes: Rule<RemoveVolume> = (observation) => {
  const primary = primaryOf(observation);
  return observation.instances.flatMap((instance): Decision<RemoveVolume>[] => {
    const { volume, formerVolumes, pod } = instance;
    const { replacedVolumes = [] } = observation.cluster.status;
    const old = formerVolumes.find(
      ({ terminating, object }) => !terminating && replacedVolumes.includes(object.metadata.uid),
    );
    const isProven = volume && !volume.rebuilding && pod?.volume === volume.name && isHealthy(observation, instance);
    if (!primary || !old || !isProven) return [];
    return [removeOldVolume(observation, primary, instance, old)];
  });
};

export const failedRebuild: Rule = (observation) => {
  const instance = beingRebuilt(observation);
  const refusal = instance && whyRebuild(observation, instance) && rebuildRefusal(observation, instance);
  return refusal && refusal.cause === 'RebuildFailed' ? stalled(refusal.cause, refusal.reason) : undefined;
};
