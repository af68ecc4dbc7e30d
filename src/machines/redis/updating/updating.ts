import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { HandOver } from '../../../actors/redis/hand-over.ts';
import { digest } from '../../../lib/digest.ts';
import { remove } from '../../common/child-objects.ts';
import { instanceNamed, isSteadilyUp } from '../../common/members.ts';
import { runningOperation } from '../../common/operations/run-status.ts';
import { refusalsOf } from '../../common/updating/due-change.ts';
import { awaitRemount } from '../../common/volumes/resizing.ts';
import { explainDown } from '../members/diagnosis.ts';
import { redisMembers } from '../members/members.ts';
import { awaitApplied } from '../resources/group.ts';
import { replacePod } from '../resources/workloads.ts';
import type { RedisRule } from '../types.ts';
import { dueGroupChange, groupChanges, nextGroupChange, waitBefore } from './changes.ts';

export const awaitTurn: RedisRule = (observation) => {
  const change = nextGroupChange(observation);
  const down = observation.instances.filter((instance) => !isSteadilyUp(redisMembers, observation, instance));
  return change ? waitBefore(observation, change) : explainDown(observation, down);
};

export const restartMember: RedisRule<EnsureResource | RemoveResource> = (observation) => {
  const { kind, instance, why = '', waits } = dueGroupChange(observation);
  return kind === 'restart' && instance && !waits ? replacePod(observation, instance, why) : undefined;
};

/** The claims go first. They last as long as the pod does, and keep upkeep from making the workload again. */
export const removeMember: RedisRule<RemoveResource> = (observation) => {
  const { kind, instance, why = '', waits } = dueGroupChange(observation);
  if (kind !== 'remove' || !instance || waits) return undefined;
  const { name, volume, formerVolumes, workload, pod } = instance;
  const objects = [...formerVolumes, ...(volume ? [volume] : [])].map(({ object }) => object);
  const next = workload ?? pod?.object;
  return [
    ...[...objects, ...(next ? [next] : [])].flatMap((object) => remove(object, why)),
    { reason: `Waiting for ${name} to stop` },
  ];
};

export const handOver: RedisRule<HandOver> = (observation) => {
  const { kind, instance: master, why, waits } = dueGroupChange(observation);
  if (kind !== 'switchover' || !master || waits) return undefined;
  const switching = observation.group?.isSwitching ? awaitApplied(observation) : undefined;
  if (switching) return switching;
  const asked = runningOperation(observation)?.status;
  const next =
    (asked?.from === master.name ? instanceNamed(observation, asked.to) : undefined) ??
    redisMembers.bestCandidate(observation);
  const refusal = next ? redisMembers.candidateRefusal(observation, next) : 'no replica is in sync';
  if (refusal || !next) return { reason: `Waiting to switch over from ${master.name}: ${refusal}` };
  const occasion = digest([master.pod?.member?.incarnation, master.pod?.member?.epoch]);
  const reason = `Switching over from ${master.name} to ${next.name}: ${why}`;
  return {
    reason,
    command: {
      type: 'HandOver',
      subject: master.name,
      from: master.name,
      to: next.name,
      event: { type: 'Normal', reason: 'Switchover', message: reason, occasion },
    },
  };
};

export const refusedRedisChanges: RedisRule = (observation) => refusalsOf(groupChanges(observation));

export const awaitRedisRemount: RedisRule = (observation) => awaitRemount(redisMembers, observation);
