import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { RemoveVolume } from '../../../actors/postgres/members/remove-volume.ts';
import type { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import type { RestartPostgres } from '../../../actors/postgres/members/restart-postgres.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import { digest } from '../../../lib/digest.ts';
import { remove } from '../../common/child-objects.ts';
import { normalEvent } from '../../common/decisions.ts';
import { refusalsOf } from '../../common/updating/due-change.ts';
import { awaitRemount } from '../../common/volumes/resizing.ts';
import { explain } from '../members/diagnosis.ts';
import { primaryOf } from '../members/health.ts';
import { members } from '../members/members.ts';
import { replace } from '../resources/workloads.ts';
import type { Rule } from '../types.ts';
import { whyNewPod } from './change-reasons.ts';
import { changesAhead, nextChange } from './changes.ts';
import { checkBefore, isHealthy, waitBeforeChange } from './one-at-a-time.ts';

export const awaitMembers: Rule = (observation) => {
  const change = nextChange(observation);
  return change
    ? waitBeforeChange(observation, change)
    : explain(
        observation,
        observation.instances.filter((instance) => !isHealthy(observation, instance)),
      );
};

export const restartNext: Rule<EnsureResource | RestartInstance | RestartPostgres> = (observation) => {
  const [change, primary] = [nextChange(observation), primaryOf(observation)];
  if (!change || !primary || waitBeforeChange(observation, change)) return undefined;
  const { kind, instance, why } = change;
  const check = checkBefore(observation, primary, change);
  if (kind === 'restart') return replace(observation, instance, why, check);
  if (kind !== 'restartServer') return undefined;
  const reason = `Restarting PostgreSQL on the primary, ${instance.name}: ${why}`;
  const occasion = digest([instance.pod?.object.metadata.uid, observation.resource.metadata.generation, why]);
  return {
    reason,
    command: {
      type: 'RestartPostgres',
      subject: instance.name,
      instance: instance.name,
      check,
      event: { type: 'Normal', reason: 'Restart', message: reason, occasion },
    },
  };
};

/** The claims go first. They last as long as the pod does, and keep upkeep from making the workload again. */
export const removeNext: Rule<RemoveResource | RemoveVolume> = (observation) => {
  const [change, primary] = [nextChange(observation), primaryOf(observation)];
  if (change?.kind !== 'remove' || !primary || waitBeforeChange(observation, change)) return undefined;
  const { name, volume, formerVolumes, workload, pod } = change.instance;
  const claim = [...formerVolumes, ...(volume ? [volume] : [])].find(({ terminating }) => !terminating);
  if (claim) {
    const reason = `Removing ${name} and its volume ${claim.name}: ${change.why}`;
    const [target, check] = [referenceTo(claim.object), checkBefore(observation, primary, change)];
    return {
      reason,
      command: {
        type: 'RemoveVolume',
        subject: claim.name,
        instance: name,
        target,
        check,
        events: normalEvent('ScaleDown', reason),
      },
    };
  }
  const next = workload ?? pod?.object;
  return [...(next ? remove(next, change.why) : []), { reason: `Waiting for ${name} to stop` }];
};

export const refusedChanges: Rule = (observation) => refusalsOf(changesAhead(observation));

export const awaitFileSystem: Rule = (observation) => {
  const growing = observation.instances.filter((each) => each.walVolume?.remountSince && !whyNewPod(observation, each));
  const wal = growing[0] && { reason: `Waiting for the file system of ${growing[0].walVolume?.name} to grow` };
  return awaitRemount(members, observation) ?? wal;
};
