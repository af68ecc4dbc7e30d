import { expect, test } from 'vitest';
import { isOpen, maintenanceWindow } from '../../../src/api/common/maintenance-window.ts';

const saturdayNight = { days: ['Sat'], start: '23:00', end: '02:00', timeZone: 'Europe/Berlin' };

test.each([
  [saturdayNight, '2030-01-05T21:59:59Z', false],
  [saturdayNight, '2030-01-05T22:00:00Z', true],
  [saturdayNight, '2030-01-06T00:59:00Z', true],
  [saturdayNight, '2030-01-06T01:00:00Z', false],
  [saturdayNight, '2030-01-05T00:30:00Z', false],
  // In summer, Berlin is an hour further ahead.
  [saturdayNight, '2030-07-06T21:00:00Z', true],
  [{ days: ['Sun'], start: '23:00', end: '01:00' }, '2030-01-07T00:30:00Z', true],
  [{ start: '00:00', end: '24:00' }, '2030-01-07T00:00:00Z', true],
  [{ start: '00:00', end: '24:00' }, '2030-01-07T23:59:59Z', true],
])('%j at %s: %s', (window, time, open) => {
  expect(isOpen(maintenanceWindow.parse(window), Date.parse(time))).toBe(open);
});
