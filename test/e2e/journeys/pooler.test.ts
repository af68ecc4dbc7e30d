import { expect } from 'vitest';
import { eventually } from '../support/kube.ts';
import { asRole } from '../support/logins.ts';
import { PATIENT, POOLED, poolerPods } from '../support/pooled.ts';
import { test } from '../support/sandbox.ts';

test('a pooler lets every role in, and hides a switchover', async ({ create, startWriter }) => {
  const db = await create(POOLED);
  const { primary, replica } = await db.pair();
  const pods = await poolerPods(db);
  expect(new Set(pods.map(({ spec }) => spec.nodeName)).size).toBe(2);
  expect((await db.secret()).host).toBe(`db-pooler.${db.namespace}.svc`);
  expect(await db.query('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()')).toEqual([{ ssl: true }]);
  await expect(db.queryOnce('SELECT 1', 'rw', { ssl: false })).rejects.toThrow(/SSL required/);
  await expect(db.queryOnce('SELECT 1', 'rw', { password: 'wrong' })).rejects.toThrow(/authentication failed/);
  await expect(db.queryOnce("SELECT howdah.lookup('app')", 'rw', { database: 'postgres' })).rejects.toThrow(
    /permission denied/,
  );

  const writer = await startWriter(db, PATIENT);
  expect(await db.operate({ type: 'Switchover' })).toBe(`Succeeded: ${replica} is the primary`);
  await writer.progresses((await db.pod(primary)).status.podIP);
  await db.change({ roles: [...POOLED.roles, { name: 'Late One', secret: { service: 'pooler' } }] });
  await eventually(async () => expect(await asRole(db, 'Late One', 'SELECT user')).toBe('Late One'), 30);
  expect([await writer.lostRows(), writer.errors]).toEqual([[], 0]);
  expect((await poolerPods(db)).map(({ metadata }) => metadata.uid)).toEqual(pods.map(({ metadata }) => metadata.uid));
});
