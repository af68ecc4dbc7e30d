import { cronRefusal } from '../../api/common/cron.ts';
import type { CommonSchedule } from '../../api/common/schedule.ts';
import { entryOf } from '../../machines/common/schedules.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';
import type { Plan } from './plan.ts';

export function planSchedules(plan: Plan, observation: CommonObservation, schedules: CommonSchedule[]): void {
  const { cluster } = observation;
  for (const schedule of schedules) {
    const [refusal, { name, nextRunAt }] = [cronRefusal(schedule), entryOf(observation, schedule)];
    if (refusal) plan.refusals.push(`The schedule ${name}: ${refusal}`);
    else if (nextRunAt !== cluster.status.schedules?.find((entry) => entry.name === name)?.nextRunAt)
      plan.notes.push(`The schedule ${name} ${nextRunAt ? `runs next at ${nextRunAt}` : 'stops'}.`);
  }
}
