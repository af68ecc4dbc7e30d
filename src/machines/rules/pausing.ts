import { referenceTo } from '../../api/objects.ts';
import type { Instance, Observation } from '../../api/observation.ts';
import { stamped } from '../../builders/patroni-dynamic.ts';
import type { Verdict } from '../chart-types.ts';
import { leaderOf } from './health.ts';
import { announce, type Rule } from './rule.ts';

/** Failover is off in maintenance, and on in every other pause. Nothing else in Patroni's configuration changes. */
export const setFailover: Rule = ({ store, pause, instances }) => {
  const off = pause?.mode === 'maintenance';
  if (!store.config) return undefined;
  const reason = `Turning failover ${off ? 'off' : 'on'}`;
  if (!!store.config.pause !== off) {
    const config = stamped({ ...store.config, pause: off || undefined });
    return {
      reason,
      command: {
        type: 'ConfigurePatroni',
        subject: 'pause',
        config,
        notices: announce(off ? 'FailoverOff' : 'FailoverOn', reason),
      },
    };
  }
  const late = instances.find(({ process }) => process?.ready && process.member && process.member.paused !== off);
  return late && { reason: `${reason}: waiting for ${late.name}` };
};

function stop(instances: Instance[]): Verdict[] {
  const commands = instances.flatMap(({ name, workload }): Verdict[] => {
    if (!workload || workload.spec?.replicas === 0) return [];
    const reason = `Stopping ${name} to hibernate`;
    return [
      {
        reason,
        command: {
          type: 'StopInstance',
          subject: name,
          instance: name,
          target: referenceTo(workload),
          notices: announce('Stop', reason),
        },
      },
    ];
  });
  const running = instances.find(({ process }) => process);
  return [...commands, ...(running ? [{ reason: `Waiting for ${running.name} to stop` }] : [])];
}

function lastToStop(observation: Observation): string | undefined {
  return leaderOf(observation)?.name ?? observation.store.gate.first;
}

/** The primary stops last and so has every commit. The gate has it start first, too. */
export const stopReplicas: Rule = (observation) => {
  const last = lastToStop(observation);
  if (last && observation.store.gate.first !== last) {
    return {
      reason: `Noting that ${last} is to start first`,
      command: { type: 'SetGate', subject: 'gate', gate: { first: last } },
    };
  }
  const replicas = observation.instances.filter(({ name }) => name !== last);
  // A pod on a dead node never ends.
  const isOverdue = ({ process }: Instance): boolean =>
    Date.parse(process?.object.metadata.deletionTimestamp ?? '') < observation.now;
  return stop(replicas.filter((instance) => !isOverdue(instance)));
};

export const stopPrimary: Rule = ({ instances }) => stop(instances);
