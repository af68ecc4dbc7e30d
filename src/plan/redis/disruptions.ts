import { memberReport, type MemberReport } from '../../api/redis/contract.ts';
import { amountOf } from '../../lib/quantity.ts';
import type { Change } from '../../machines/common/updating/changes.ts';
import { isWorking, masterOf, servingMaster } from '../../machines/redis/members/health.ts';
import { redisMembers } from '../../machines/redis/members/members.ts';
import { redisTemplate } from '../../machines/redis/resources/workloads.ts';
import { groupChanges, nextGroupChange } from '../../machines/redis/updating/changes.ts';
import type { RedisInstance, RedisObservation } from '../../observe/redis/observation.ts';
import { foresee } from '../common/disruptions.ts';
import { imaginedPod, imaginedVolume, withInstance } from '../common/effects.ts';
import type { Plan } from '../common/plan.ts';
import { SWITCHOVER_SEEN } from './run.ts';

// How the group looks once a step has gone well. What to do next is always left to the operator's rules.

function withReport(instance: RedisInstance, changes: Partial<MemberReport>): RedisInstance {
  const { pod } = instance;
  const labelledPrimary = changes.role ? changes.role === 'master' : !!pod?.labelledPrimary;
  return pod?.member
    ? { ...instance, pod: { ...pod, labelledPrimary, member: { ...pod.member, ...changes } } }
    : instance;
}

/** `master` leads, and the servers that are named follow it. */
function ledBy(observation: RedisObservation, master: string | undefined, replicas: string[]): RedisObservation {
  const epoch = masterOf(observation)?.pod?.member?.epoch ?? 0;
  const instances = observation.instances.map((each) => {
    if (each.name === master) return withReport(each, { role: 'master', isConfirmed: true, epoch, replicas });
    return replicas.includes(each.name)
      ? withReport(each, { role: 'replica', isConfirmed: false, follows: master })
      : each;
  });
  return { ...observation, instances };
}

const replicasOf = (observation: RedisObservation): string[] => masterOf(observation)?.pod?.member?.replicas ?? [];

function afterNewPod(observation: RedisObservation, instance: RedisInstance): RedisObservation {
  const master = masterOf(observation);
  const isMaster = master?.name === instance.name;
  const said = isMaster ? master.pod?.member : undefined;
  const member = memberReport.parse({ ...said, state: 'running', incarnation: 'planned', pendingRestart: [] });
  const pod = {
    ...imaginedPod(observation, instance, redisTemplate(observation, instance).hash, isMaster),
    member,
    isLetIn: false,
  };
  const next = { ...instance, pod, volume: instance.volume && { ...instance.volume, remountSince: undefined } };
  if (!instance.isSentinel)
    return ledBy(withInstance(observation, next), master?.name, [...replicasOf(observation), instance.name]);
  return { ...observation, sentinels: observation.sentinels.map((each) => (each.name === next.name ? next : each)) };
}

export function afterSync(observation: RedisObservation, instance: RedisInstance): RedisObservation {
  const { storage } = instance.group;
  return afterNewPod(observation, {
    ...instance,
    volume: storage && imaginedVolume(instance, amountOf(storage.size)),
    formerVolumes: [],
  });
}

export const withPendingRestart = (observation: RedisObservation, pendingRestart: string[]): RedisObservation =>
  pendingRestart.length > 0
    ? { ...observation, instances: observation.instances.map((each) => withReport(each, { pendingRestart })) }
    : observation;

function after(observation: RedisObservation, { kind, instance }: Change<RedisInstance>): RedisObservation | undefined {
  const others = (all: RedisInstance[]): RedisInstance[] => all.filter((each) => each !== instance);
  if (kind === 'remove')
    return { ...observation, instances: others(observation.instances), sentinels: others(observation.sentinels) };
  if (kind === 'rebuild') return afterSync(observation, instance);
  if (kind === 'restart') return afterNewPod(observation, instance);
  const candidate = redisMembers.bestCandidate(observation);
  return candidate && ledBy(observation, candidate.name, [...replicasOf(observation), instance.name]);
}

function clientsSee(observation: RedisObservation, { kind, instance }: Change<RedisInstance>): string | undefined {
  if (kind === 'switchover') return SWITCHOVER_SEEN;
  if (instance === servingMaster(observation)) return 'the group is down while it restarts';
  return isWorking(observation, instance) ? `connections to ${instance.name} drop` : undefined;
}

export const planGroupDisruptions = (plan: Plan, start: RedisObservation): void =>
  foresee<RedisInstance, RedisObservation>(plan, start, {
    changesAhead: groupChanges,
    nextChange: nextGroupChange,
    clientsSee,
    after,
  });
