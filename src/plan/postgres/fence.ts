import { isPromotable } from '../../machines/common/members.ts';
import { fenceProblem } from '../../machines/postgres/fencing/fencing.ts';
import { type Observation, runsFirstImage } from '../../observe/postgres/observation.ts';
import type { Plan } from '../common/plan.ts';

export function planFence(plan: Plan, observation: Observation): void {
  const { instances, store } = observation;
  const problem = fenceProblem(observation);
  if (problem) plan.refusals.push(problem.reason);
  const stopsAll = instances.filter(isPromotable).every(({ fenced }) => fenced);
  for (const instance of instances) {
    const { name, fenced } = instance;
    const isHeld = store.gate.fenced?.includes(name);
    if (fenced && !isHeld && !runsFirstImage(instance))
      plan.steps.push({
        action: 'stop',
        instance: name,
        description: `Stop PostgreSQL on ${name}, and keep its pod and volumes`,
        clients: stopsAll ? 'the database is down until the fence is lifted' : `connections to ${name} drop`,
      });
    if (!fenced && isHeld)
      plan.steps.push({ action: 'start', instance: name, description: `Start PostgreSQL on ${name}` });
  }
}
