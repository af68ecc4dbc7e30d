import { expect, test } from 'vitest';
import { lastErrorIn, unheldPoolersIn } from '../../src/postgres/server-log.ts';

test("the last error is the server's own, and neither a client's nor one in passing", () => {
  const log = [
    '2030-06-05 12:00:00.000 UTC [7] FATAL:  directory "/data/fast" does not exist',
    '2030-06-05 12:00:01.000 UTC [9] app@app FATAL:  role "a secret" does not exist',
    '2030-06-05 12:00:02.000 UTC [9] FATAL:  the database system is starting up',
  ];
  expect(lastErrorIn(log.join('\n'))).toBe('FATAL: directory "/data/fast" does not exist');
  expect(lastErrorIn(log.slice(1).join('\n'))).toBeUndefined();
});

test('case 72: only the poolers that failed in the last stop count', () => {
  const stop = (...lines) => ['howdah: asking the poolers to hold their clients', ...lines, ''].join('\n');
  const late = 'the pooler a does not hold its clients: it did not pause in time';
  expect(unheldPoolersIn(stop() + stop(`howdah: ${late}`))).toEqual([late]);
  expect(unheldPoolersIn(stop(`howdah: ${late}`) + stop())).toEqual([]);
});
