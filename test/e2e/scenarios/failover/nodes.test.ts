import { expect } from 'vitest';
import { allStream, cutOffPrimary, deletePrimary } from '../../support/failovers.ts';
import { moveOperatorOff, withBrokenNode } from '../../support/faults.ts';
import { eventually, local, patch, sleep } from '../../support/kube.ts';
import { scaleOperator } from '../../support/operator.ts';
import { test } from '../../support/sandbox.ts';

test('failover loses no acknowledged row with the operator stopped', async ({ create, startWriter }) => {
  const db = await create({ instances: 3 });
  await db.ready();
  const writer = await startWriter(db, { everyMs: 10 });
  await scaleOperator(0);
  try {
    await deletePrimary(db, writer, 'stopped');
    await cutOffPrimary(db, writer, 'stopped');
  } finally {
    await scaleOperator(1);
  }
  const { primary } = await db.ready();
  expect(await writer.lostRows()).toEqual([]);

  // The operator is the backstop for the label. This Patroni is frozen, so it cannot mend its own.
  const replica = primary === 'db-1' ? 'db-2' : 'db-1';
  const signal = (name) => db.exec(replica, ['bash', '-c', `kill -${name} $(cut -d' ' -f1 /proc/1/task/1/children)`]);
  await signal('STOP');
  await patch('Pod', db.namespace, `${replica}-0`, { metadata: { labels: { 'howdah.dev/role': 'primary' } } });
  await eventually(async () => expect((await db.pod(replica)).metadata.labels['howdah.dev/role']).toBeUndefined(), 15);
  await signal('CONT');
});

test("commits resume when the synchronous standby's node is powered off, and a dead node holds no deletion", async ({
  create,
  startWriter,
}) => {
  const db = await create({ instances: 3 });
  const doomed = await create({ instances: 3, antiAffinity: { policy: 'required' } }, 'doomed');
  await Promise.all([db.ready(), doomed.ready()]);
  const writer = await startWriter(db, { everyMs: 10 });
  const { primary, standby } = await allStream(db);
  const node = (await db.pod(standby)).spec.nodeName;
  expect((await db.pod(primary)).spec.nodeName).not.toBe(node);
  await moveOperatorOff(node);

  const since = Date.now();
  await withBrokenNode(node, 'power-off', async () => {
    const deleted = doomed.delete();
    await writer.progresses();
    console.log(
      `Synchronous standby's node powered off: writes resumed after ${writer.longestGap(since).toFixed(1)} s`,
    );
    await deleted;
    expect(await doomed.children('Pod')).toHaveLength(1);
    await db.shows({ primary, Available: 'True', Redundant: 'True', Ready: 'False' });
  });
  await db.ready();
  expect(await writer.lostRows()).toEqual([]);
});

test('writes go on while the API server stops, hangs and flaps', async ({ create, startWriter }) => {
  const db = await create({ instances: 3 });
  const { primary } = await db.ready();
  // By address: this is about the database, not about DNS.
  const writer = await startWriter(db, { target: { host: (await db.get('Service', 'db-rw')).spec.clusterIP } });
  const before = await db.incarnations();
  const timeline = () =>
    db.psql(primary, 'SELECT pg_postmaster_start_time(), timeline_id FROM pg_control_checkpoint()');
  const started = await timeline();

  // The first two outlast Patroni's lock, and the operator's Lease.
  const outages = [
    ['stop', 30, 'start'],
    ['freeze', 30, 'thaw'],
    ['freeze', 4, 'thaw'],
    ['stop', 1, 'start'],
  ];
  for (const [fault, seconds, cure] of outages) {
    await local('api', fault);
    try {
      await sleep(seconds * 1000);
      await writer.progresses();
    } finally {
      await local('api', cure);
    }
  }

  // Only a working watch sees this edit.
  await eventually(() => db.edit({ port: 5433 }));
  await db.shows({ Ready: 'True', primary });
  await db.edit({ port: 5432 });
  await db.ready();
  expect(await writer.lostRows()).toEqual([]);
  expect(await eventually(timeline)).toBe(started);
  expect(await db.incarnations()).toEqual(before);
});
