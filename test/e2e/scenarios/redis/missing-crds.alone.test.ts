import { expect } from 'vitest';
import { attempt } from '../../support/howdah.ts';
import { kubectl } from '../../support/kube.ts';
import { systemOperator } from '../../support/operator.ts';
import { test } from '../../support/sandbox.ts';

const CRDS = ['redisfailovers', 'redisoperations', 'redisbackups'].map((plural) => `${plural}.howdah.dev`);

test("without Redis's CRDs the operator runs PostgreSQL, and it takes up Redis once they come", async ({
  create,
  createRedis,
  namespace,
}) => {
  const values = await systemOperator.values();
  try {
    await kubectl('delete', 'crd', ...CRDS);
    await systemOperator.restart();
    await (await create({ instances: 1 })).ready();
    expect((await attempt(['-n', namespace, 'status'])).stdout).toMatch(/db +Running/);
  } finally {
    await systemOperator.reinstall(values);
  }
  await kubectl('wait', '--for=condition=Established', 'crd', ...CRDS);
  await (await createRedis({ instances: 1, sentinels: { instances: 1 } }, 'db')).ready();
  expect((await attempt(['-n', namespace, 'restore', 'db', '--yes'])).stderr).toMatch(
    /db is both a PostgresCluster and a RedisFailover/,
  );
});
