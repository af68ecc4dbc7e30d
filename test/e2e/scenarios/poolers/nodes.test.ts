import { expect } from 'vitest';
import {
  instanceOnSpareNode,
  ONE_ON_SPARE_NODE,
  PREFERS_SPARE_NODE,
  putPrimaryOnSpareNode,
  SPARE_NODE,
  withBrokenNode,
} from '../../support/faults.ts';
import { kubectl } from '../../support/kube.ts';
import { PATIENT, POOLED } from '../../support/pooled.ts';
import { sharing } from '../../support/sandbox.ts';

/** No name server answers there. */
const NO_DNS = { dnsPolicy: 'None', dnsConfig: { nameservers: ['127.0.0.1'] } };

const inTurn = sharing(async (sandbox) => {
  await sandbox.takeSpareNode();
  await sandbox.installOperator();
  return sandbox.create({
    ...POOLED,
    ...ONE_ON_SPARE_NODE,
    podTemplate: { spec: { ...PREFERS_SPARE_NODE, ...NO_DNS } },
    poolers: [{ name: 'pooler', instances: 1, podTemplate: { spec: NO_DNS } }],
  });
});

inTurn(
  "a drain of the primary's node ends after a switchover, which a pooler hides, and a lone instance does not block it",
  async ({ db, create, startWriter }) => {
    const lone = await create({ instances: 1, ...ONE_ON_SPARE_NODE }, 'lone');
    const { primary, replica } = await putPrimaryOnSpareNode(db);
    await lone.ready();
    await instanceOnSpareNode(lone);
    const [writer, steps] = [await startWriter(db, PATIENT), await db.watchSteps()];
    try {
      await kubectl(
        'drain',
        SPARE_NODE,
        '--delete-emptydir-data',
        '--timeout=150s',
        '--pod-selector=howdah.dev/instance',
      );
      await db.shows({ primary: replica, Available: 'True' });
      expect((await lone.pod('lone-1'))?.spec.nodeName).toBeUndefined();
      // Long enough to be told as trouble. The volume is on a node that will be back, so nothing is rebuilt.
      await db.shows({ step: expect.stringMatching(/cannot be scheduled/) });
    } finally {
      await kubectl('uncordon', SPARE_NODE);
    }
    await Promise.all([db.shows({ Ready: 'True', Redundant: 'True', primary: replica }), lone.ready()]);
    expect(await steps()).toEqual([`Switchover ${primary}`]);
    expect([await writer.lostRows(), writer.errors]).toEqual([[], 0]);
    await lone.delete();
  },
);

inTurn("a pooler hides the operator's death in a switchover", async ({ db, operator, startWriter }) => {
  const { primary, replica } = await db.pair();
  const [writer, steps, timeline] = [await startWriter(db, PATIENT), await db.watchSteps(), await db.timeline()];
  const before = writer.server;
  const operation = await db.request({ type: 'Switchover' });
  const isAsked = 'test -e /run/howdah/planned-stop || psql -Atc "SELECT pg_is_in_recovery()" | grep t';
  await db.exec(primary, ['timeout', '100', 'sh', '-c', `until ${isAsked}; do sleep 0.3; done`]);
  await operator.scale(0);
  try {
    await writer.progresses(before);
  } finally {
    await operator.scale(1);
  }
  expect((await db.outcome(operation)).phase).toBe('Succeeded');
  await db.shows({ Ready: 'True', Redundant: 'True', primary: replica });
  expect([writer.errors, (await steps()).length, await db.timeline()]).toEqual([0, 1, timeline + 1]);
  expect(await writer.lostRows()).toEqual([]);
});

inTurn('a pooler needs no DNS to leave a cut-off primary', async ({ db, startWriter }) => {
  const { primary, replica } = await putPrimaryOnSpareNode(db);
  const writer = await startWriter(db, PATIENT);
  const before = writer.server;
  await withBrokenNode('cut', () => writer.progresses(before));
  await db.shows({ Ready: 'True', primary: replica });
  await writer.progresses((await db.pod(primary)).status.podIP);
  expect(await writer.lostRows()).toEqual([]);
});
