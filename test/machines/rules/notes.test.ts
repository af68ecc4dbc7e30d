import { expect, test } from 'vitest';
import { regularly } from '../../../src/machines/rules/notes.ts';
import { NOW } from '../../support/world.ts';

test.each([
  ['is repeated on time', false, 'old', 60, true],
  ['waits while the operator is busy', true, 'old', 179, false],
  ['waits no more than three times as long', true, 'old', 180, true],
  ['about something new never waits', true, 'new', 1, true],
])('a routine check %s', (_, isOperatorBusy, of, secondsAgo, isAsked) => {
  const notes = new Map([['access', { of: 'old', at: NOW - secondsAgo * 1000 }]]);
  const asked = regularly({ notes, isOperatorBusy, now: NOW }, { key: 'access', of }, 60_000, {}, 'Checking');
  expect(asked.length > 0).toBe(isAsked);
});
