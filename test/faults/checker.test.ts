import { expect } from 'vitest';
import { eventually, remove } from '../e2e/support/kube.ts';
import { test } from '../e2e/support/sandbox.ts';
import { Ledger } from './ledger.ts';
import { lostAgainst } from './verdict.ts';

test('the checker reports loss when an asynchronous cluster is held to the synchronous promise', async ({
  create,
  onTestFinished,
}) => {
  const db = await create({ replication: { mode: 'asynchronous' } });
  const { primary, replica } = await db.pair();
  const ledger = await Ledger.start(db, async (name) => (await db.pod(name)).status.podIP.trim());
  onTestFinished(() => ledger.stop());
  const release = await db.holdBack(replica, primary);
  // Or the standby would get what it missed before the primary is gone.
  await db.exec(primary, ['bash', '-c', 'kill -STOP $(head -n 1 "$PGDATA/postmaster.pid")']);
  await ledger.progresses();
  await db.annotate({ 'howdah.dev/pause': 'true' });
  await db.shows({ state: 'Paused' });
  await remove('StatefulSet', db.namespace, primary, { propagationPolicy: 'Orphan' });
  await eventually(async () => expect(await db.get('StatefulSet', primary)).toBeUndefined());
  await remove('Pod', db.namespace, `${primary}-0`, { gracePeriodSeconds: 1 });
  await eventually(async () => expect(await db.pod(primary)).toBeUndefined());
  await release();
  await db.shows({ primary: replica });
  await ledger.progresses();

  const findings = await ledger.against(db);
  const lost = lostAgainst('synchronous', ...findings);
  console.log(`The checker reports ${lost.length} of ${findings[0].length} acknowledged rows lost`);
  expect(lost.length).toBeGreaterThan(10);
  expect(lostAgainst('asynchronous', ...findings)).toEqual([]);
});
