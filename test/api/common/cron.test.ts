import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cronLine, cronRefusal, nextRun } from '../../../src/api/common/cron.ts';
import { SEED } from '../../support/world.ts';

function runs(cron, timeZone, from, count) {
  let at = Date.parse(from);
  return Array.from({ length: count }, () => (at = nextRun({ cron, timeZone }, at)));
}
const inUTC = (...args) => runs(...args).map((at) => new Date(at).toISOString().slice(5, 16));

test.each(['Europe/London', 'Europe/Berlin', 'America/New_York', 'America/Havana', 'Australia/Lord_Howe'])(
  'a daily line runs once on each day of a year in %s',
  (timeZone) => {
    const day = new Intl.DateTimeFormat('en-CA', { timeZone });
    for (const cron of ['0 1 * * *', '30 2 * * *']) {
      const days = runs(cron, timeZone, '2030-01-01T00:00:00Z', 365).map((at) => Date.parse(day.format(at)));
      expect(days.map((each) => (each - days[0]) / 86_400_000)).toEqual([...days.keys()]);
    }
  },
);

test('the next run is the same from whatever moment an operator starts, in a repeated hour too', () => {
  const schedule = { cron: '0 1 * * *', timeZone: 'Europe/London' };
  const all = runs(schedule.cron, schedule.timeZone, '2030-10-25T12:00:00Z', 4);
  fc.assert(
    fc.property(fc.integer({ min: all[1] - 7_200_000, max: all[1] + 10_800_000 }), (now) => {
      expect(nextRun(schedule, now)).toBe(all.find((at) => at > now));
    }),
    SEED,
  );
});

test('a line means what it does to cron', () => {
  expect(inUTC('0 0 13 * fri', 'UTC', '2030-01-10T00:00:00Z', 3)).toEqual([
    '01-11T00:00',
    '01-13T00:00',
    '01-18T00:00',
  ]);
  expect(inUTC('0/20 3 * * 7', 'UTC', '2030-01-01T00:00:00Z', 3)).toEqual([
    '01-06T03:00',
    '01-06T03:20',
    '01-06T03:40',
  ]);
  expect(inUTC('@daily', 'Asia/Kolkata', '2030-01-01T00:00:00Z', 1)).toEqual(['01-01T18:30']);
});

test.each([
  '',
  '* * * *',
  '0 0 1 * * *',
  '60 * * * *',
  '0 24 * * *',
  '0 0 0 * *',
  '0 0 * 13 *',
  '*/0 * * * *',
  '@reboot',
])('the line "%s" is refused', (line) =>
  expect(cronLine.safeParse(line).error.issues[0].message).toMatch(/five fields/),
);

test.each(['0 0 31 4 *', '5-1 * * * *', '0 0 * * xyz'])('the line "%s" is told not to run', (cron) => {
  expect(cronRefusal({ cron, timeZone: 'UTC' })).toContain(`"${cron}" cannot run`);
});
