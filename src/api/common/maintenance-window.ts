import { z } from 'zod';
import { cel, inCRD } from './fields.ts';
import { clockIn, timeZoneName } from './time-zone.ts';

const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'] as const;
const TIME = '^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$';
const NOT_A_TIME = 'must be a time of day such as "01:30", in quotes';

const time = z
  .string()
  .regex(new RegExp(TIME), NOT_A_TIME)
  .meta(
    inCRD({ type: 'string', maxLength: 16, ...cel({ rule: `self.matches('${TIME}')`, message: NOT_A_TIME }) }, 'time'),
  );

export const maintenanceWindow = z
  .strictObject({
    days: z.array(z.enum(DAYS)).min(1).max(7).optional().describe('The days on which it opens. Default: every day.'),
    start: time.describe('When it opens, as `"01:00"`.'),
    end: time.describe('When it closes. Before `start` means on the next day.'),
    timeZone: timeZoneName.describe('The zone whose clock it follows.'),
  })
  .meta(
    cel({ rule: 'self.start != self.end', message: 'start and end are the same: a whole day is "00:00" to "24:00"' }),
  );

export type MaintenanceWindow = z.output<typeof maintenanceWindow>;

export function isOpen({ days = [...DAYS], start, end, timeZone }: MaintenanceWindow, now: number): boolean {
  const parts = Object.fromEntries(
    clockIn(timeZone)
      .formatToParts(now)
      .map(({ type, value }) => [type, value]),
  );
  const clock = `${parts.hour}:${parts.minute}`;
  const today = DAYS.findIndex((day) => day === parts.weekday);
  const opensOn = (index: number): boolean => days.some((day) => day === DAYS.at(index));
  if (start < end) return opensOn(today) && start <= clock && clock < end;
  return (opensOn(today) && start <= clock) || (opensOn(today - 1) && clock < end);
}

export function describeWindow({ days, start, end, timeZone }: MaintenanceWindow): string {
  return `${days?.join(', ') ?? 'daily'} ${start}–${end} ${timeZone}`;
}
