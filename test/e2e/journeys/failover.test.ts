import { expect } from 'vitest';
import { cutOffPrimary, deletePrimary } from '../support/failovers.ts';
import { ONE_ON_SPARE_NODE, putPrimaryOnSpareNode } from '../support/faults.ts';
import { test } from '../support/sandbox.ts';

test('no acknowledged row is lost when the primary is cut off or deleted, with the operator up', async ({
  sandbox,
  startWriter,
}) => {
  await sandbox.takeSpareNode();
  const db = await sandbox.create({ instances: 3, ...ONE_ON_SPARE_NODE });
  await putPrimaryOnSpareNode(db);
  const writer = await startWriter(db, { everyMs: 10 });
  await cutOffPrimary(db, writer, 'up');
  await deletePrimary(db, writer, 'up');
  expect(await writer.lostRows()).toEqual([]);
});
