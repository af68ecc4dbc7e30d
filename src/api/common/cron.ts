import { Cron } from 'croner';
import { patterned } from './fields.ts';

function field(value: string): string {
  const item = `([*]|(${value})(-(${value}))?)(/[1-9][0-9]?)?`;
  return `${item}(,${item})*`;
}

const FIELDS = [
  '[0-5]?[0-9]',
  '[01]?[0-9]|2[0-3]',
  '0?[1-9]|[12][0-9]|3[01]',
  '0?[1-9]|1[0-2]|[A-Za-z]{3}',
  '[0-7]|[A-Za-z]{3}',
];

export const cronLine = patterned(
  `^(@(hourly|daily|weekly|monthly|yearly)| *${FIELDS.map(field).join(' +')} *)$`,
  100,
  'must be a cron line of five fields (minute 0-59, hour 0-23, day 1-31, month 1-12, weekday 0-7) such as "0 1 * * *"',
);

/** Not by node-cron, which wants both the day and the weekday to match, and skips an hour that the clocks skip. */
export function nextRun({ cron, timeZone }: { cron: string; timeZone: string }, after: number): number {
  const next = new Cron(cron.trim(), { timezone: timeZone, sloppyRanges: true }).nextRun(new Date(after));
  if (!next) throw new Error('no such day ever comes');
  return next.getTime();
}

/** What the API server cannot check. It is no part of the schema, so that it stops no repair. */
export function cronRefusal(schedule: { cron: string; timeZone: string }): string | undefined {
  try {
    nextRun(schedule, Date.UTC(2030, 0));
    return undefined;
  } catch (error) {
    return `"${schedule.cron}" cannot run: ${(error as Error).message.replace(/^CronPattern: /, '')}`;
  }
}
