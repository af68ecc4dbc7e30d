import { expect, test } from 'vitest';
import { keepAccess } from '../../../src/machines/postgres/access/roles.ts';
import { NOW, world } from '../../support/world.ts';

const REPORT = { startedAt: 1, settingsVersion: null, lostSlots: [], percentUsed: 5, walBytes: 0 };
const reporting = (catalogs, spec) =>
  world({ spec, instances: { 'db-1': { primary: true, member: { serverReport: { ...REPORT, catalogs } } } } });

test.each([
  ['waits for the catalogs to change', 'a', 'a', {}, false],
  ['follows a change of the catalogs', 'a', 'b', {}, true],
  ['is repeated if the primary cannot tell', undefined, undefined, {}, true],
  ['is repeated for a team', 'a', 'a', { team: 'shop' }, true],
  ["is repeated for a user's Secret", 'a', 'a', { roles: [{ name: 'etl', passwordSecret: 'etl' }] }, true],
])('a check of roles %s', (_, before, after, spec, isAsked) => {
  const [{ command }] = keepAccess(reporting(before, spec));
  const pollResults = new Map([['access', { version: command.poll.version, at: NOW - 60_000 }]]);
  expect(keepAccess({ ...reporting(after, spec), pollResults })).toHaveLength(Number(isAsked));
});
