import { expect } from 'vitest';
import { attempt } from '../support/howdah.ts';
import { POOLED } from '../support/pooled.ts';
import { test } from '../support/sandbox.ts';
import { upgraded } from '../support/versions.ts';

test('17 becomes 18 under writes, and a client of the pooler sees no error', async ({ create, startWriter }) => {
  const db = await create({ ...POOLED, poolers: [{ name: 'pooler', instances: 1 }], storage: { size: '1Gi' } });
  const [{ dataID }, secret] = [await db.ready(), await db.secret()];
  const writer = await startWriter(db, { timeoutMs: 110_000 });
  const { code, stdout, stderr } = await attempt(['upgrade', db.name, '--to=18', '-n', db.namespace]);
  expect([code, stdout], stderr).toEqual([0, 'db is on PostgreSQL 18\n']);
  expect(stderr).toMatch(/Preparing the upgrade to PostgreSQL 18/);
  const status = await upgraded(db, 18);
  await writer.progresses();
  console.log(`A major upgrade stopped writes for ${writer.longestGap().toFixed(1)} s`);
  expect([writer.errors, await writer.lostRows(), await db.secret()]).toEqual([0, [], secret]);
  expect(status).toMatchObject({ Redundant: 'True', beforeUpgrade: { version: 17, volumes: ['db-1', 'db-2'] } });
  expect(status.dataID).not.toBe(dataID);
  await expect(db.edit({ version: 17 })).rejects.toThrow(/version cannot be lower than the data's/);
});
