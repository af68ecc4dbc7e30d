import type { Pause } from '../../api/common/pause.ts';
import type { Plan, PlanStep } from './plan.ts';

function pauseSteps(before?: Pause, after?: Pause): PlanStep[] {
  if (before?.mode === after?.mode) return [];
  if (after?.mode === 'hibernate')
    return [
      {
        action: 'stop',
        description: 'Stop every instance, the primary last',
        clients: 'the database is down until the pause ends',
      },
    ];
  if (before?.mode === 'hibernate' && !after)
    return [{ action: 'start', description: 'Start every instance, the primary first, as the spec now describes it' }];
  return [
    {
      action: 'apply',
      description: after ? `Pause, with failover ${after.mode === 'maintenance' ? 'off' : 'on'}` : 'Resume',
    },
  ];
}

/** `before` is absent for a new cluster. */
export function withPauses(plan: Plan, before?: { pause?: Pause }, pause?: Pause): Plan {
  const steps = pause ? plan.steps.map((step): PlanStep => ({ ...step, waitsFor: 'resume' })) : plan.steps;
  return { ...plan, steps: [...(before ? pauseSteps(before.pause, pause) : []), ...steps] };
}
