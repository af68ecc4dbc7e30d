import { expect } from 'vitest';
import { REDIS } from '../../../../src/api/redis/names.ts';
import { ONE_ON_SPARE_NODE, putPrimaryOnSpareNode, SPARE_NODE } from '../../support/faults.ts';
import { kubectl } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

test("a drain of the master's node switches over first, and loses no write", async ({ createRedis, sandbox }) => {
  await sandbox.takeSpareNode();
  const group = await createRedis(ONE_ON_SPARE_NODE);
  const { primary, replica } = await putPrimaryOnSpareNode(group);
  const [writer, steps] = [await group.startWriter(), await group.watchSteps()];
  try {
    await kubectl(
      'drain',
      SPARE_NODE,
      '--delete-emptydir-data',
      `--pod-selector=${REDIS.label}=cache`,
      '--timeout=300s',
    );
    await group.shows({ Ready: 'True', primary: replica });
  } finally {
    await kubectl('uncordon', SPARE_NODE);
  }
  expect([await steps(), await writer.lostKeys()]).toEqual([[`Switchover ${primary}`], []]);
});
