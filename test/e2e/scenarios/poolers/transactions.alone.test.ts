import { expect } from 'vitest';
import { withEnv } from '../../support/database.ts';
import { PATIENT, POOLED, startPgbench } from '../../support/pooled.ts';
import { test } from '../../support/sandbox.ts';

// A primary waits only 6 s for its poolers, which other tests can use up by taking the CPU.
test('a pooler fails no transaction in ten switchovers, a rolling update and a restart in place', async ({
  create,
  startWriter,
  onTestFinished,
}) => {
  const db = await create({ ...POOLED, storage: { size: '1Gi' } });
  const { primary } = await db.ready();
  const writer = await startWriter(db, PATIENT);
  const stopPgbench = await startPgbench(db, primary);
  onTestFinished(stopPgbench);
  for (let round = 0; round < 10; round++) {
    expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
    await writer.progresses();
    expect(writer.errors, `after switchover ${round + 1}`).toBe(0);
  }
  console.log(`The longest write gap in ten switchovers through a pooler: ${writer.longestGap()} s`);
  expect(await db.change(withEnv('rolled'))).toHaveLength(3);
  expect(await db.change({ parameters: { max_connections: 90 } })).toHaveLength(2);
  const report = await stopPgbench();
  expect(report).not.toMatch(/abort|error|fatal/i);
  const [{ count }] = await db.query('SELECT count(*)::int FROM pgbench_history');
  expect([count > 0, report]).toEqual([true, expect.stringContaining(`actually processed: ${count}\n`)]);
  expect([await writer.lostRows(), writer.errors]).toEqual([[], 0]);
});
