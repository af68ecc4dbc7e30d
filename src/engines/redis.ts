import { isReady } from '../api/common/cluster-status.ts';
import { REDIS } from '../api/redis/names.ts';
import { clusterMachine } from '../machines/cluster/cluster-machine.ts';
import { defineGuard } from '../machines/cluster/guard.ts';
import { lifecycleGuards } from '../machines/common/guards.ts';
import { operationsRegion } from '../machines/common/operations/chart.ts';
import { hasSettled, isHibernating } from '../machines/common/settling.ts';
import { reportingStep } from '../machines/common/status/chart.ts';
import { graphOf } from '../machines/graph/graph-of.ts';
import { groupBackups } from '../machines/redis/backups/chart.ts';
import { deletingGroup } from '../machines/redis/deleting/chart.ts';
import { isInSync, masterOf, serverStateOf } from '../machines/redis/members/health.ts';
import { redisMembers } from '../machines/redis/members/members.ts';
import { redisMetrics } from '../machines/redis/metrics.ts';
import { groupOperations } from '../machines/redis/operations.ts';
import { pausedGroup } from '../machines/redis/pausing/chart.ts';
import { creatingGroup, repairingGroup } from '../machines/redis/repairing/chart.ts';
import { groupAccess, groupChecking, groupRouting, groupUpkeep } from '../machines/redis/resources/chart.ts';
import { restoringGroup } from '../machines/redis/restoring/chart.ts';
import { groupStatus } from '../machines/redis/status.ts';
import type { RedisContext } from '../machines/redis/types.ts';
import { rebuildingGroup, updatingGroup } from '../machines/redis/updating/chart.ts';
import type { RedisObservation } from '../observe/redis/observation.ts';
import { failoverOf, observeRedis } from '../observe/redis/observe.ts';
import { podRuntime } from '../runtimes/pods/pod-runtime.ts';
import type { Engine, MemberState } from './engine.ts';

const machine = clusterMachine({
  ...lifecycleGuards(redisMembers),
  isQuiet: defineGuard('nothing is under way', (context: RedisContext) => {
    const { cluster, operations, scratchPods } = context.observation;
    const isServing = context.state === 'Running' && isReady(cluster.status);
    return (isServing || isHibernating(context)) && operations.length + scratchPods.length === 0;
  }),
  isSettled: defineGuard('it has settled', hasSettled),
  repairing: repairingGroup,
  creating: creatingGroup,
  restoring: restoringGroup,
  rebuilding: rebuildingGroup,
  updating: updatingGroup,
  paused: pausedGroup,
  deleting: deletingGroup,
  beforeLifecycle: { upkeep: groupUpkeep, routing: groupRouting, checking: groupChecking },
  afterLifecycle: { operations: operationsRegion(groupOperations), access: groupAccess, backups: groupBackups },
  reporting: reportingStep(groupStatus),
});

function membersOf(observation: RedisObservation): MemberState[] {
  return observation.instances.map((instance) => {
    const { name, pod } = instance;
    const streamsFrom = isInSync(observation, instance) ? masterOf(observation)?.name : undefined;
    const state = pod?.terminating
      ? 'stopping'
      : streamsFrom
        ? 'streaming'
        : (pod?.problem?.cause ?? pod?.member?.state ?? 'starting');
    return {
      name,
      ...serverStateOf(observation, instance),
      condition: pod ? state.slice(0, 100) : 'no pod',
      streamsFrom,
      synchronous: false,
      node: pod?.node,
    };
  });
}

/** The parts that run a RedisFailover. */
export const redis: Engine = {
  names: REDIS,
  machine,
  status: groupStatus,
  metrics: redisMetrics,
  clusterOf: failoverOf,
  observe: observeRedis,
  runtimeOf: (cluster, connection) => podRuntime(connection, cluster),
  membersOf,
  reportCommands: { 'info.txt': ['redis-cli', 'info'] },
  ...graphOf(machine),
};
