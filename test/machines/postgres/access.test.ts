import { expect, test } from 'vitest';
import { keepAccess } from '../../../src/machines/postgres/access/roles.ts';
import { NOW, world } from '../../support/world.ts';

test.each([
  ['is repeated each minute', false, 60, {}, true],
  ['waits while the operator is busy', true, 179, {}, false],
  ['waits no more than 3 minutes', true, 180, {}, true],
  ['of something new never waits', true, 1, { version: 'an older version' }, true],
  ['that is failing never waits', true, 61, { isPolledAgain: true }, true],
])('a check of roles %s', (_, isOperatorBusy, secondsAgo, more, isAsked) => {
  const observation = world({ instances: { 'db-1': { primary: true } } });
  const [{ command }] = keepAccess({ ...observation, pollResults: new Map() });
  const pollResults = new Map([['access', { version: command.poll.version, at: NOW - secondsAgo * 1000, ...more }]]);
  expect(keepAccess({ ...observation, pollResults, isOperatorBusy })).toHaveLength(Number(isAsked));
});
