import { expect } from 'vitest';
import { allStream, cutOffPrimary, deletePrimary } from '../../support/failovers.ts';
import { instanceOnSpareNode, ONE_ON_SPARE_NODE, putPrimaryOnSpareNode, withBrokenNode } from '../../support/faults.ts';
import { eventually, patch } from '../../support/kube.ts';
import { sharing } from '../../support/sandbox.ts';

const inTurn = sharing(async (sandbox) => {
  await sandbox.takeSpareNode();
  await sandbox.installOperator();
  return sandbox.create({ instances: 3, ...ONE_ON_SPARE_NODE });
});

/** Makes the instance there the synchronous standby, and gives the primary. */
async function putStandbyOnSpareNode(db) {
  const spare = await instanceOnSpareNode(db);
  if ((await db.ready()).primary === spare) await db.operate({ type: 'Switchover' });
  const { primary, standby } = await allStream(db);
  if (standby !== spare) await (await db.holdBack(standby, primary))();
  await eventually(async () => expect(await allStream(db)).toEqual({ primary, standby: spare }));
  return primary;
}

inTurn('failover loses no acknowledged row with the operator stopped', async ({ db, operator, startWriter }) => {
  await putPrimaryOnSpareNode(db);
  const writer = await startWriter(db, { everyMs: 10 });
  await operator.scale(0);
  try {
    await cutOffPrimary(db, writer, 'stopped');
    await deletePrimary(db, writer, 'stopped');
  } finally {
    await operator.scale(1);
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

inTurn(
  "commits resume when the synchronous standby's node is powered off, and a dead node holds no deletion",
  async ({ db, create, startWriter }) => {
    const doomed = await create({ instances: 1, ...ONE_ON_SPARE_NODE }, 'doomed');
    await doomed.ready();
    await instanceOnSpareNode(doomed);
    const primary = await putStandbyOnSpareNode(db);
    const writer = await startWriter(db, { everyMs: 10 });

    const since = Date.now();
    await withBrokenNode('power-off', async () => {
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
  },
);
