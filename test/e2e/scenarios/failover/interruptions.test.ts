import { expect } from 'vitest';
import { withEnv } from '../../support/database.ts';
import { eventually, kubectl } from '../../support/kube.ts';
import { restartOperator, upgradeOperator } from '../../support/operator.ts';
import { test } from '../../support/sandbox.ts';

test("a drain of the primary's node ends, after a switchover, and a lone instance does not block it", async ({
  create,
  startWriter,
}) => {
  const db = await create({ antiAffinity: { policy: 'required' } });
  const { primary, replica } = await db.pair();
  const node = (await db.pod(primary)).spec.nodeName;
  const lone = await create(
    { instances: 1, podTemplate: { spec: { nodeSelector: { 'kubernetes.io/hostname': node } } } },
    'lone',
  );
  await lone.ready();
  const [writer, steps] = [await startWriter(db), await db.watchSteps()];
  try {
    await kubectl('drain', node, '--delete-emptydir-data', '--timeout=150s', '--pod-selector=howdah.dev/instance');
    await db.shows({ primary: replica, Available: 'True' });
    expect((await lone.pod('lone-1'))?.spec.nodeName).toBeUndefined();
    // Long enough to be told as trouble. The volume is on a node that will be back, so nothing is rebuilt.
    await db.shows({ step: expect.stringMatching(/cannot be scheduled/) });
  } finally {
    await kubectl('uncordon', node);
  }
  await Promise.all([db.ready(), lone.ready()]);
  expect(await steps()).toEqual([`Switchover ${primary}`]);
  expect(await writer.lostRows()).toEqual([]);
});

test('a rebuild, a switchover and a rolling update each go on after the operator is replaced', async ({
  create,
  startWriter,
}) => {
  const db = await create();
  const { primary, replica } = await db.pair();
  const [writer, timeline, steps] = [await startWriter(db), await db.timeline(), await db.watchSteps()];
  const operation = await db.request({ type: 'Rebuild', instance: replica });
  await eventually(async () => expect(await steps()).toContain(`Rebuild ${replica}`));
  await restartOperator();
  expect((await db.outcome(operation)).phase).toBe('Succeeded');

  const undo = await upgradeOperator({ settings: { keepFinishedOperations: '1s' } });
  try {
    await eventually(async () => expect(await db.get('PostgresOperation', operation)).toBeUndefined());
    await db.edit(withEnv('yes'));
    await eventually(async () =>
      expect((await steps()).filter((step) => step === `Restart ${replica}`)).toHaveLength(2),
    );
    await restartOperator();
    await eventually(async () => expect(await steps()).toContain(`Switchover ${primary}`));
    await restartOperator();
    await db.ready();
  } finally {
    await undo();
  }
  expect(await db.timeline()).toBe(timeline + 1);
  for (const name of [primary, replica]) expect(await db.exec(name, ['printenv', 'EDIT'])).toBe('yes');
  expect(await db.volumes()).toHaveLength(2);
  expect(await writer.lostRows()).toEqual([]);
});
