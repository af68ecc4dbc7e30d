import { expect } from 'vitest';
import { cutOffPrimary, deletePrimary } from '../support/failovers.ts';
import { test } from '../support/sandbox.ts';

test('no acknowledged row is lost when the primary is deleted or cut off, with the operator up', async ({
  create,
  startWriter,
}) => {
  const db = await create({ instances: 3 });
  await db.ready();
  const writer = await startWriter(db, { everyMs: 10 });
  await deletePrimary(db, writer, 'up');
  await cutOffPrimary(db, writer, 'up');
  expect(await writer.lostRows()).toEqual([]);
});
