import { expect, test } from 'vitest';
import { keepAccess } from '../../../src/machines/postgres/access/roles.ts';
import { NOW, world } from '../../support/world.ts';

test.each([
  ['is repeated each minute', false, 60, {}, true],
  ['waits while the operator is busy', true, 179, {}, false],
  ['waits no more than 3 minutes', true, 180, {}, true],
  ['of something new never waits', true, 1, { of: 'an older version' }, true],
  ['that is failing never waits', true, 61, { isAskedAgain: true }, true],
])('a check of roles %s', (_, isOperatorBusy, secondsAgo, more, isAsked) => {
  const observation = world({ instances: { 'db-1': { primary: true } } });
  const [{ command }] = keepAccess({ ...observation, notes: new Map() });
  const notes = new Map([['access', { of: command.note.of, at: NOW - secondsAgo * 1000, ...more }]]);
  expect(keepAccess({ ...observation, notes, isOperatorBusy })).toHaveLength(Number(isAsked));
});
