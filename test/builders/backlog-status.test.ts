import { expect, test } from 'vitest';
import { backlogStatusOf } from '../../src/builders/postgres/backups/backlog-status.ts';
import { jobsOf } from '../../src/builders/postgres/backups/jobs.ts';
import { MiB } from '../../src/lib/quantity.ts';
import { clusterOf } from '../support/world.ts';

const growing = {
  segments: 10,
  bytes: 160 * MiB,
  waitedSeconds: 100,
  bytesPerSecond: MiB,
  freeBytes: 1200 * MiB,
  roomBytes: 600 * MiB,
};
const down = { cause: 'Unreachable', message: 'It is down' };
const statusOf = (more, found, whenBehind) =>
  backlogStatusOf({ name: 'main', whenBehind }, { ...growing, ...more }, found, 0);

test('a backlog says when the disk is full, and what happens before that', () => {
  expect(statusOf({}, down)).toEqual({
    backlog: { segments: 10, bytes: 160 * MiB, diskFullAt: '1970-01-01T00:20:00Z' },
    problem: {
      cause: 'Unreachable',
      message: expect.stringMatching(/^It is down. 160Mi.*lasts about 20 minutes.*given up in about 10 minutes$/),
    },
  });
  expect(statusOf({}, down, 'keep').problem.message).toMatch(/The database then stops/);
});

test.each([
  ['one that fills the disk within the hour', {}, 'ArchiveBehind'],
  ['a burst', { waitedSeconds: 30 }, undefined],
  ['one that shrinks', { bytesPerSecond: -MiB }, undefined],
  ['one that hardly grows', { bytesPerSecond: 1e-9 }, undefined],
])('whether it is a problem by itself: %s', (_, more, cause) => {
  expect(statusOf(more).problem?.cause).toBe(cause);
});

test('a segment on its way is no backlog', () => {
  expect(statusOf({ waitedSeconds: 1 }, down)).toEqual({ problem: down });
});

test.each([
  [undefined, 4],
  [{ requests: { cpu: '4', memory: '16Gi' } }, 8],
  [{ requests: { cpu: '64', memory: '64Gi' } }, 16],
  [{ limits: { cpu: '500m', memory: '4Gi' } }, 1],
  [{ limits: { cpu: '8', memory: '384Mi' } }, 3],
  [{ requests: { memory: '64Mi' } }, 2],
])('the resources %j give %i jobs, unless the spec says', (resources, jobs) => {
  expect(jobsOf(clusterOf({ resources }))).toBe(jobs);
  expect(jobsOf(clusterOf({ resources, backup: { jobs: 30 } }))).toBe(30);
});
