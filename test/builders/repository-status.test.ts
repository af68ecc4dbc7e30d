import { expect, test } from 'vitest';
import { repositoryStatusOf } from '../../src/builders/postgres/backups/repository-status.ts';

const repository = { name: 'main', s3: { bucket: 'b' } };
const wal = (n) => `0000000200000000${String(n).padStart(8, '0')}`;
const minute = (n, second = '00') => `1970-01-01T00:${String(n).padStart(2, '0')}:${second}Z`;
const backup = (n, more) => ({
  id: `b${n}`,
  type: 'full',
  started: n * 60 - 5,
  finished: n * 60,
  sizeBytes: 1,
  storedBytes: 1,
  walFrom: wal(n),
  archive: '17-1',
  dataID: 'data',
  ...more,
});
const gap = { resumesAt: wal(30), from: 25 * 60, to: 30 * 60 };

function statusOf(backups, gaps = [], { last, holePatienceMs, ...more } = {}) {
  const contents = { backups, gaps, progress: { wal: wal(50), closed: 50 * 60 } };
  return repositoryStatusOf(repository, { contents, dropped: 0, ...more }, last, {
    now: 40 * 60_000,
    dataID: 'data',
    holePatienceMs,
  });
}

test('the window runs from the first backup to the end of the archive, and never across a gap', () => {
  const whole = { recoverableFrom: minute(10, '01'), recoverableTo: minute(50), needsFullBackup: false };
  expect(statusOf([backup(10), backup(20)])).toMatchObject(whole);
  expect(statusOf([backup(10), backup(20)], [gap])).toMatchObject({
    ...whole,
    recoverableTo: minute(25),
    needsFullBackup: true,
  });
  expect(statusOf([backup(10), backup(40)], [gap])).toMatchObject({ ...whole, recoverableFrom: minute(40, '01') });
  expect(statusOf([backup(40)], [gap]).gaps).toEqual([]);
});

test('a dump, or a backup of other data, is no baseline', () => {
  const dump = backup(10, { type: 'logical', archive: undefined, walFrom: undefined });
  expect(statusOf([dump])).toMatchObject({ recoverableFrom: undefined, needsFullBackup: true });
  expect(statusOf([backup(10, { dataID: 'before the restore' })]).needsFullBackup).toBe(true);
});

test('the list is bounded, and outlasts an outage but not a conflict', () => {
  const last = statusOf(Array.from({ length: 25 }, (_, n) => backup(n + 1)));
  expect([last.backupCount, last.backups.length, last.backups.at(-1).id]).toEqual([25, 20, 'b25']);
  const after = (cause, dropped) =>
    statusOf([], [], { contents: undefined, problem: { cause, message: 'No' }, dropped, last });
  expect(after('Unreachable', 0)).toMatchObject({ backups: last.backups, gaps: [] });
  expect(after('Unreachable', 1).gaps).toEqual([{ from: minute(50) }]);
  expect(after('ArchiveConflict', 0).backups).toBeUndefined();
});

test('a hole that is being filled ends the window, but is no gap until patience runs out', () => {
  const within = (minutes, last) => statusOf([backup(10)], [gap], { holePatienceMs: minutes * 60_000, last });
  expect(within(60)).toMatchObject({ recoverableTo: minute(25), gaps: [], needsFullBackup: false });
  expect(within(5)).toMatchObject({ gaps: [{ from: minute(25), to: minute(30) }], needsFullBackup: true });
  expect(within(60, within(5)).gaps).toHaveLength(1);
});

test('a survey that has not ended changes nothing that is known', () => {
  const last = statusOf([backup(10)]);
  const unfinished = { contents: undefined, isUnfinished: true };
  expect(statusOf([], [], { ...unfinished, last })).toEqual(last);
  const failing = { ...last, problem: { cause: 'Unreachable', message: 'No' } };
  expect(statusOf([], [], { ...unfinished, last: failing }).problem.cause).toBe('Unreachable');
});
