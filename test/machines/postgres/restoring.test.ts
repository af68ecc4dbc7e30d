import { expect, test } from 'vitest';
import { decide, NOW, operationOf, world } from '../../support/world.ts';

const RESTORE = { operation: 'op', instance: 'db-1', generation: 2, stage: 'finishing', wasServing: true };

/** What a restore of everything does once every instance has stopped, given what the primary left in its lock. */
function afterStop({ releasesLock }, lock) {
  const observation = world({
    spec: { backup: { repositories: [{ name: 'main', volume: { claimName: 'backups' } }] } },
    instances: { 'db-1': { noPod: true } },
    gate: { first: 'db-1' },
    status: { systemID: '7', restore: { ...RESTORE, releasesLock } },
    extra: [operationOf({ type: 'Restore', confirm: 'db' })],
  });
  observation.instances[0].workload.spec.replicas = 0;
  return decide('finishingRecovery', { ...observation, store: { ...observation.store, ...lock } })[0];
}

const EXPIRED = { leader: 'db-1', leaseExpires: NOW - 1, leaderLSN: 1000 };
const GOES_ON = { command: { type: 'EnsureResource' } };
const GIVES_UP = { reason: expect.stringContaining('how far the primary came was lost') };

test('a restore goes on by the position in a lock that the primary has let go of', () => {
  expect(afterStop({ releasesLock: true }, { leaderLSN: 1000 })).toMatchObject(GOES_ON);
  expect(afterStop({ releasesLock: true }, {})).toMatchObject(GIVES_UP);
});

test('a restore waits for a lock that is still held, and is given up once that has run out', () => {
  const waiting = afterStop({ releasesLock: true }, { ...EXPIRED, leaseExpires: NOW + 1 });
  expect(waiting.reason).toBe('Waiting for db-1 to record how far it came');
  expect(afterStop({ releasesLock: true }, EXPIRED)).toMatchObject(GIVES_UP);
});

test('a restore goes on past the lock of the first image, which keeps it after a slow stop', () => {
  expect(afterStop({ releasesLock: false }, EXPIRED)).toMatchObject(GOES_ON);
});
