import { expect, test } from 'vitest';
import { pauseOf } from '../../../src/api/common/pause.ts';
import { parseZonedTime } from '../../../src/lib/time.ts';

const NOON = Date.parse('2030-01-05T12:00:00Z');
const pause = (value, until) => pauseOf({ 'howdah.dev/pause': value, 'howdah.dev/pause-until': until }, NOON);

test.each([
  '2030-01-05T12:00:00Z',
  '2030-01-05t12:00z',
  '2030-01-05T13:00:00.000+01:00',
  '2030-01-05 07:00:00-05',
  '2030-01-05 17:30 +0530',
  '2030-01-05 12:00:00 UTC',
])('%s is noon', (text) => {
  expect(parseZonedTime(text)).toBe(NOON);
});

test.each(['2030-01-05T12:00:00', '2030-01-05', '2030-02-30T12:00:00Z', 'tomorrow', ''])(
  '%j is no time with a zone, so the pause goes on, with a warning',
  (text) => {
    expect(pause('hibernate', text)).toEqual({
      mode: 'hibernate',
      warning: expect.stringContaining('not a time with a zone'),
    });
  },
);

test('false is no pause, true is reconcile, and anything else is reconcile with a warning', () => {
  expect([pause('false'), pause(undefined), pause('true')]).toEqual([undefined, undefined, { mode: 'reconcile' }]);
  expect(pause('constructor')).toEqual({ mode: 'reconcile', warning: expect.stringContaining('"constructor"') });
});

test('a pause ends at its time', () => {
  expect([pause('true', '2030-01-05T12:00:01Z')?.mode, pause('true', '2030-01-05T12:00:00Z')]).toEqual([
    'reconcile',
    undefined,
  ]);
});
