import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import type { Failover } from '../../../api/redis/failover.ts';
import { redisNames } from '../../../api/redis/names.ts';
import { templateHash } from '../../../builders/common/pod-intent.ts';
import {
  inheritedByRedis,
  redisAccess,
  redisBudgets,
  redisIntent,
  redisWorkload,
} from '../../../builders/redis/pods.ts';
import { memoize, memoizeLast } from '../../../lib/memoize.ts';
import { childOf } from '../../../observe/common/observation.ts';
import { allOf, type RedisInstance, type RedisObservation } from '../../../observe/redis/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure, prune } from '../../common/child-objects.ts';
import { normalEvent } from '../../common/decisions.ts';
import { inheritMetadata } from '../../common/workloads/pod-metadata.ts';
import { keepWorkload, takeTemplate, type Template } from '../../common/workloads/workloads.ts';
import { refusedTemplate } from '../admission.ts';
import { masterOf } from '../members/health.ts';
import type { RedisRule } from '../types.ts';

const hashesOf = memoize((cluster: Failover) => ({
  server: templateHash(redisIntent(cluster, false)),
  sentinel: templateHash(redisIntent(cluster, true)),
}));

export function redisTemplate({ cluster }: RedisObservation, instance: RedisInstance): Template {
  return {
    hash: hashesOf(cluster)[instance.isSentinel ? 'sentinel' : 'server'],
    workload: () => redisWorkload(cluster, instance),
  };
}

const accessFor = memoizeLast(redisAccess);

export const podAccess: RedisRule<EnsureResource> = (observation) =>
  accessFor(
    observation.cluster,
    allOf(observation).map(({ name }) => name),
  ).flatMap((manifest) => ensure(observation, manifest));

export const redisWorkloads: RedisRule<EnsureResource> = (observation) => {
  const { cluster, group } = observation;
  const hasAccess = childOf(observation, 'RoleBinding', redisNames.account(cluster));
  if (!group || !hasAccess || refusedTemplate(observation)) return undefined;
  const listed = [...group.servers, ...group.sentinels].map(({ name }) => name);
  return (
    allOf(observation)
      .filter(({ name }) => listed.includes(name))
      // The volume of a server that the spec no longer asks for may have the newest data.
      .filter(({ wanted, workload, volume }) => wanted || workload || (volume?.bound && !masterOf(observation)))
      .filter(({ group: { storage }, volume }) => !storage || (volume && !volume.terminating))
      .flatMap((instance) => keepWorkload(observation, instance, redisTemplate(observation, instance)))
  );
};

/** Gives the workload the current template, and then has it replace its pod. */
export function replacePod(
  observation: RedisObservation,
  instance: RedisInstance,
  why: string,
): Decision<EnsureResource | RemoveResource>[] {
  const { name, pod } = instance;
  const update = takeTemplate(observation, instance, redisTemplate(observation, instance));
  if (update.length > 0 || !pod || pod.terminating) return update;
  const reason = `Restarting ${name}: ${why}`;
  return [
    {
      reason,
      command: {
        type: 'RemoveResource',
        subject: name,
        target: referenceTo(pod.object),
        events: normalEvent('Restart', reason),
      },
    },
  ];
}

const budgetsOf = memoize(redisBudgets);

export const groupBudgets: RedisRule<EnsureResource | RemoveResource> = (observation) => {
  const wanted = budgetsOf(observation.cluster);
  return [
    ...wanted.flatMap((manifest) => ensure(observation, manifest)),
    ...prune(observation, 'PodDisruptionBudget', wanted),
  ];
};

export const redisPodMetadata: RedisRule<PatchMetadata> = (observation) =>
  inheritMetadata(allOf(observation), (group) => inheritedByRedis(observation.cluster, group));
