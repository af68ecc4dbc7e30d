import type { StopPatroni } from '../../../actors/postgres/members/stop-patroni.ts';
import type { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { annotations } from '../../../api/common/names.ts';
import { names } from '../../../api/postgres/names.ts';
import { digest } from '../../../lib/digest.ts';
import { childOf } from '../../../observe/common/observation.ts';
import { fenceOf, heldAtGate } from '../../../observe/postgres/fence.ts';
import { type Instance, type Observation, runsFirstImage } from '../../../observe/postgres/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, stalled } from '../../common/decisions.ts';
import { instanceNamed } from '../../common/members.ts';
import { lockHolder } from '../members/health.ts';
import type { Rule } from '../types.ts';

const isRunning = ({ pod }: Instance): boolean => !!pod?.reachable && !!pod.member;

/** The gate comes first, so that what is stopped stays stopped, with the operator down too. */
export const keepFence: Rule<SetGate | StopPatroni> = (observation) => {
  const { cluster, store, instances } = observation;
  const held = heldAtGate(observation);
  if (held.join() !== (store.gate.fenced ?? []).join()) {
    if (store.unreadable || !childOf(observation, 'ConfigMap', names.store(cluster.name, 'config'))) return undefined;
    const reason = held.length > 0 ? `Fencing ${held.join(', ')}` : 'Lifting the fence';
    const subject = `fence ${digest(held)}`;
    // Once the fence is lifted, Patroni would promote a replica that lacks the last commits, if that came up first.
    const first = store.config?.synchronous_mode ? undefined : held.find((name) => name === store.leader);
    const gate = first && lockHolder(observation) ? { first } : store.gate;
    return { reason, command: { type: 'SetGate', subject, gate, events: normalEvent('Fence', reason) } };
  }
  const running = instances.filter((instance) => held.includes(instance.name) && isRunning(instance));
  // The primary stops last, so that no standby takes over, and it has every commit.
  const replicas = running.filter((instance) => instance !== lockHolder(observation));
  return (replicas.length > 0 ? replicas : running).map(
    ({ name }): Decision<StopPatroni> => ({
      reason: `Stopping PostgreSQL on ${name}, which is fenced`,
      command: { type: 'StopPatroni', subject: name, instance: name },
    }),
  );
};

/** It is fenced, and must hand over before it stops. */
export const mustStepDown = (observation: Observation, primary: Instance): boolean =>
  !!primary.fenced && !runsFirstImage(primary) && !heldAtGate(observation).includes(primary.name);

export function fencedProblem({ store }: Observation, instance: Instance): Decision | undefined {
  const { name, fenced } = instance;
  if (!fenced || !store.gate.fenced?.includes(name)) return undefined;
  return isRunning(instance)
    ? { reason: `Waiting for PostgreSQL to stop on ${name}, which is fenced` }
    : stalled('Fenced', `${name} is fenced, and stays stopped until it is taken out of ${annotations.fence}`);
}

/** What is wrong with the annotation. The rest of it is applied. */
export function fenceProblem(observation: Observation): ReportedProblem | undefined {
  const { resource, instances } = observation;
  const unknown = fenceOf(resource).find((name) => name !== '*' && !instanceNamed(observation, name));
  if (unknown) {
    const reason = `${annotations.fence} names ${unknown}, which is no instance. There are ${instances.map(({ name }) => name).join(', ')}`;
    return { cause: 'BadAnnotation', stalled: true, reason };
  }
  const old = instances.find((instance) => instance.fenced && runsFirstImage(instance));
  return (
    old && {
      cause: 'OldImage',
      stalled: true,
      reason: `${old.name} runs on, since its image cannot be fenced. Take it out of ${annotations.fence}, and give it a newer one`,
    }
  );
}

/** Why an operation may not touch these instances. */
export function fenceRefusal(instances: Instance[]): string | undefined {
  const fenced = instances.find((instance) => instance.fenced);
  return fenced && `${fenced.name} is fenced`;
}
