import { expect } from 'vitest';
import { moveOperatorOff, withBrokenNode } from '../../support/faults.ts';
import { eventually, kubectl, local } from '../../support/kube.ts';
import { scaleOperator } from '../../support/operator.ts';
import { PATIENT, POOLED, poolerPods } from '../../support/pooled.ts';
import { test } from '../../support/sandbox.ts';

test("a pooler hides a drain and the operator's death in a switchover, and needs no DNS to leave a cut-off primary", async ({
  create,
  startWriter,
}) => {
  const on = (operator) => ({
    spec: {
      affinity: {
        nodeAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: {
            nodeSelectorTerms: [{ matchExpressions: [{ key: 'kubernetes.io/hostname', operator, values: ['n3'] }] }],
          },
        },
      },
    },
  });
  const db = await create({
    ...POOLED,
    antiAffinity: { policy: 'required' },
    podTemplate: on('NotIn'),
    poolers: [{ name: 'pooler', instances: 1, podTemplate: on('In') }],
  });
  const { primary, replica } = await db.pair();
  const [{ status: pooler }] = await poolerPods(db);
  const writer = await startWriter(db, { ...PATIENT, target: { host: pooler.podIP } });
  const node = (await db.pod(primary)).spec.nodeName;
  try {
    await kubectl('drain', node, '--delete-emptydir-data', '--timeout=150s', '--pod-selector=howdah.dev/instance');
  } finally {
    await kubectl('uncordon', node);
  }
  await db.shows({ Ready: 'True', Redundant: 'True', primary: replica });

  const [drained, steps] = [writer.server, await db.watchSteps()];
  const operation = await db.request({ type: 'Switchover' });
  await eventually(() =>
    db.exec(replica, [
      'sh',
      '-c',
      'test -e /run/howdah/planned-stop || psql -Atc "SELECT pg_is_in_recovery()" | grep t',
    ]),
  );
  await scaleOperator(0);
  try {
    await writer.progresses(drained);
  } finally {
    await scaleOperator(1);
  }
  expect((await db.outcome(operation)).phase).toBe('Succeeded');
  await db.shows({ Ready: 'True', Redundant: 'True', primary });
  expect([writer.errors, (await steps()).length]).toEqual([0, 1]);

  await moveOperatorOff(node);
  await local('dns', 'stop');
  try {
    const before = writer.server;
    await withBrokenNode(node, 'cut', () => writer.progresses(before));
  } finally {
    await local('dns', 'start');
  }
  await db.shows({ Ready: 'True', primary: replica });
  await writer.progresses((await db.pod(primary)).status.podIP);
  expect(await writer.lostRows()).toEqual([]);
});
