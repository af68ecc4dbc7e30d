import { expect, test } from 'vitest';
import { repositoryKey } from '../../../src/builders/postgres/backups/repository-status.ts';
import { MINUTE } from '../../../src/lib/time.ts';
import { patienceWithHoles } from '../../../src/machines/postgres/backups/backlog.ts';
import { describeUnusedSettings } from '../../../src/machines/postgres/status/unused-settings.ts';
import { nextTaker } from '../../../src/machines/postgres/backups/taker.ts';
import { waitBeforeChange } from '../../../src/machines/postgres/updating/one-at-a-time.ts';
import { clusterOf, decide, world } from '../../support/world.ts';

const repositories = [{ name: 'main', s3: { endpoint: 'https://s3', bucket: 'b', credentialsSecret: 's3' } }];
const key = repositoryKey(clusterOf({ backup: { repositories } }).spec.backup.repositories[0]);
const withSecond = (second, backup = {}, problem) =>
  world({
    spec: { backup: { repositories, ...backup } },
    instances: { 'db-1': { primary: true }, 'db-2': second },
    status: { repositories: [{ name: 'main', key, problem }] },
  });
const FORMER_PRIMARY = { member: { hasLeftovers: true } };

test('a hole in the archive is waited for only while a member might still fill it', () => {
  const patiences = [{}, { down: true }, FORMER_PRIMARY].map((second) => patienceWithHoles(withSecond(second)));
  expect(patiences).toEqual([0, 5 * MINUTE, 60 * MINUTE]);
});

test.each([
  ['rebuild', undefined, true],
  ['remove', undefined, true],
  ['restart', undefined, false],
  ['rebuild', { cause: 'Unreachable', message: '' }, false],
  ['rebuild', { cause: 'ArchiveBehind', message: '' }, true],
])("a former primary's %s, with the problem %j, waits for its WAL: %s", (kind, problem, waits) => {
  const observation = withSecond(FORMER_PRIMARY, {}, problem);
  const wait = waitBeforeChange(observation, { kind, instance: observation.instances[1], needsOthersUp: true });
  expect(/to archive the WAL/.test(wait?.reason ?? '')).toBe(waits);
});

test.each([
  ['a dead repository that says keep', { whenBehind: 'keep' }, ['dead'], true],
  ['a repository that works, though another is dead', {}, ['main', 'dead'], true],
  ['nothing, once only the dead one lacks it', {}, ['dead'], false],
])('the rebuild of a former primary that does not follow waits for %s', (_, second, leftoversFor, waits) => {
  const dead = { name: 'dead', s3: { ...repositories[0].s3, bucket: 'other' }, ...second };
  const observation = world({
    spec: { backup: { repositories: [...repositories, dead] } },
    instances: { 'db-1': { primary: true }, 'db-2': { member: { hasLeftovers: true, leftoversFor } } },
    status: { repositories: [{ name: 'main' }, { name: 'dead', problem: { cause: 'Unreachable', message: '' } }] },
  });
  const wait = waitBeforeChange(observation, { kind: 'rebuild', instance: observation.instances[1] });
  expect(!!wait).toBe(waits);
});

test.each([true, false])('WAL on an unreadable volume is waited for only after half a rewind: %s', (isHalfRewound) => {
  const member = { hasLeftovers: true, leftoversFor: ['main'], state: 'stopped' };
  const observation = withSecond({ member, probe: { volume: { holds: 'unreadable', isHalfRewound } } });
  expect(!!waitBeforeChange(observation, { kind: 'rebuild', instance: observation.instances[1] })).toBe(isHalfRewound);
});

test('hibernation and deletion wait for the WAL of a former primary, unless the backups are deleted too', () => {
  const waits = (backups) => {
    const observation = withSecond(FORMER_PRIMARY);
    observation.cluster.spec.deletionPolicy.backups = backups;
    observation.resource.metadata.deletionTimestamp = '2030-06-05T12:00:00Z';
    return decide('awaitingLeftovers', observation).length > 0;
  };
  expect([waits('Retain'), waits('Delete')]).toEqual([true, false]);
});

test('settings that the first image does not follow are named', () => {
  const settings = { jobs: 3, from: 'standby' };
  expect(describeUnusedSettings(withSecond({}, settings))).toBeUndefined();
  expect(describeUnusedSettings(withSecond({ member: { writeCheck: undefined } }, settings))).toMatch(
    /too old to follow backup.jobs and backup.from/,
  );
});

test.each([
  ['one that commits do not wait for', {}, {}, 'db-3'],
  ['the synchronous one, if no other streams', { down: true }, {}, 'db-2'],
  ['the primary, for a dump', {}, { spec: { type: 'logical' } }, 'db-1'],
  ['the primary, for the last attempt', {}, { status: { attempt: 4 } }, 'db-1'],
])('a backup from a standby is taken by %s', (_, third, backup, name) => {
  const observation = world({
    spec: { instances: 3, backup: { repositories, from: 'standby' } },
    instances: { 'db-1': { primary: true }, 'db-2': {}, 'db-3': third },
  });
  expect(nextTaker(observation, { spec: { type: 'full' }, ...backup }, observation.instances[0]).name).toBe(name);
});
