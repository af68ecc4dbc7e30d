import { expect } from 'vitest';
import { allStream } from '../../support/failovers.ts';
import { ONE_ON_SPARE_NODE, putPrimaryOnSpareNode, withBrokenNode } from '../../support/faults.ts';
import { eventually } from '../../support/kube.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';

test('a primary that is cut off long after its last checkpoint is rewound, with no repository', async ({
  sandbox,
  create,
}) => {
  await sandbox.takeSpareNode();
  const parameters = { max_wal_size: '1GB', checkpoint_timeout: '1h', wal_keep_size: '16MB' };
  const db = await create({ storage: { size: '2Gi' }, parameters, ...ONE_ON_SPARE_NODE });
  const { primary, replica } = await putPrimaryOnSpareNode(db);
  await db.psql(primary, 'CHECKPOINT');
  await commit(db, 'a');
  await db.psql(primary, "UPDATE rows SET name = 'a'; SELECT pg_switch_wal();".repeat(6));
  await commit(db, 'b');
  const [claim, steps] = [await db.claimOf(primary), await db.watchSteps()];
  await withBrokenNode('cut', async () => {
    await db.shows({ primary: replica, Available: 'True' });
    await eventually(() => db.queryOnce("INSERT INTO rows (name) VALUES ('c')"));
  });
  await allStream(db, 2);
  expect([await db.claimOf(primary), await steps(), await rowsOf(db)]).toEqual([claim, [], 'a b c']);
});
