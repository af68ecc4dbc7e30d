import { expect } from 'vitest';
import { attempt } from '../support/howdah.ts';
import { eventually, list } from '../support/kube.ts';
import { backedUp } from '../support/s3.ts';
import { test } from '../support/sandbox.ts';
import { expectWhole, stock, STORE } from '../support/store.ts';

test('a partitioned table that was dropped with CASCADE under writes comes back by one command', async ({
  sandbox,
  namespace,
  startWriter,
}) => {
  const db = await backedUp(sandbox, STORE);
  const { totals, time } = await stock(db);
  const writer = await startWriter(db, { everyMs: 200, timeoutMs: 30_000 });
  const recover = (table, at = time, ...more) =>
    attempt(['recover', 'db', '-n', namespace, '--table', table, '--time', at, '--yes', ...more]);
  const refused = (pattern) => ({ code: 1, stderr: expect.stringMatching(pattern) });
  const clusters = async () => (await list('PostgresCluster', namespace)).length;

  expect(await recover('orders')).toMatchObject(refused(/public.orders exists in the database store/));
  await db.query('DROP TABLE orders CASCADE');
  expect(await recover('orders', '2020-01-01T00:00Z')).toMatchObject(
    refused(/is outside what the repository main can/),
  );
  expect(await recover('orders', '2999-01-01T00:00Z')).toMatchObject(refused(/is in the future/));
  expect(await recover('orders', time, '--database', 'shop')).toMatchObject(refused(/database "shop" does not exist/));
  expect(await clusters()).toBe(1);
  expect(await recover('order')).toMatchObject(
    refused(/the database store had no table order\nThe scratch copy .* is kept/),
  );
  expect(await clusters()).toBe(2);

  const { code, stdout, stderr } = await recover('orders');
  expect([code, stdout], stderr).toEqual([
    0,
    expect.stringMatching(/Put back the view public.totals.\nPut back the foreign/),
  ]);
  await expectWhole(db, totals);
  expect((await db.query('INSERT INTO orders DEFAULT VALUES RETURNING id'))[0].id).toBeGreaterThan(10_000);
  expect([await writer.lostRows(), writer.errors]).toEqual([[], 0]);
  await eventually(async () => {
    expect([await clusters(), (await list('PersistentVolumeClaim', namespace)).length]).toEqual([1, 1]);
    expect((await list('Secret', namespace)).filter(({ metadata }) => metadata.name.includes('recover'))).toEqual([]);
  });
});
