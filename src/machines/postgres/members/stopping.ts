import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import type { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { type Observation, OUT_OF_REACH } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { stop, stoppable } from '../../common/workloads/stopping.ts';
import { leaderOf } from './health.ts';

export const AWAIT_STORE: Decision = { reason: "Waiting for Patroni's store to answer" };

function lastToStop(observation: Observation): string | undefined {
  return leaderOf(observation)?.name ?? observation.store.gate.first;
}

/** The primary stops last and so has every commit. The gate has it start first, too. */
export function stopReplicasFor(observation: Observation, why: string): Decision<SetGate | StopInstance>[] {
  if (observation.store.unreadable) return [AWAIT_STORE];
  // Or the rest would be down for as long as that one cannot be told.
  const unreachable = observation.instances.find(
    ({ pod, workload }) => pod?.problem?.cause === OUT_OF_REACH && workload?.spec?.replicas,
  );
  if (unreachable) return [{ reason: `Waiting to reach ${unreachable.name}, before any instance is stopped ${why}` }];
  const last = lastToStop(observation);
  if (last && observation.store.gate.first !== last) {
    return [
      {
        reason: `Noting that ${last} is to start first`,
        command: { type: 'SetGate', subject: 'gate', gate: { first: last } },
      },
    ];
  }
  return stop(
    stoppable(observation).filter(({ name }) => name !== last),
    why,
  );
}

/** Every workload is scaled down, but a pod on a dead node is not waited for. */
export function stopNow(observation: Observation, why: string): Decision<StopInstance>[] {
  const commands = stop(observation.instances, why).filter(({ command }) => command);
  return commands.length > 0 ? commands : stop(stoppable(observation), why);
}

export function stopAll(observation: Observation, why: string): Decision<SetGate | StopInstance>[] {
  const replicas = stopReplicasFor(observation, why);
  return replicas.length > 0 ? replicas : stopNow(observation, why);
}
