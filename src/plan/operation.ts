import type { Operation } from '../api/operation.ts';
import type { Plan, PlanStep } from './plan.ts';

const EFFECTS: Record<Operation['spec']['type'], Pick<PlanStep, 'action' | 'clients'>> = {
  Switchover: { action: 'switchover', clients: 'connections to the primary close, and writes fail for a few seconds' },
  Restart: { action: 'restart', clients: 'connections to each instance that restarts drop' },
  Rebuild: { action: 'rebuild', clients: 'connections to that instance drop' },
  Failover: { action: 'failover', clients: 'commits that the instance never received are lost' },
};

export function planOperation(
  name: string,
  namespace: string,
  { cluster, type, instance }: Operation['spec'],
  exists: boolean,
): Plan {
  const step = {
    ...EFFECTS[type],
    instance,
    description: `Run the operation ${name}: ${type}${instance ? ` of ${instance}` : ''}`,
  };
  const note = exists
    ? `The operation ${name} exists, and does not run twice.`
    : 'Whether it is safe is judged when its turn comes.';
  return { cluster: `${namespace}/${cluster}`, steps: exists ? [] : [step], refusals: [], notes: [note] };
}
