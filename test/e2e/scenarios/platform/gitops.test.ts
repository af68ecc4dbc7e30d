import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { healthOf } from '../../support/argocd.ts';
import { apply, eventually, list } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

test("Argo CD's check follows a cluster and an operation, and the NetworkPolicy selects its pods", async ({
  create,
  namespace,
}) => {
  const db = await create({ instances: 1, poolers: [{ name: 'pooler', instances: 1 }] }, 'shop');
  const health = async () => healthOf(await db.resource());
  expect(await health()).toBe('Progressing');
  await db.ready();
  expect(await health()).toBe('Healthy');

  const policy = parse(readFileSync('deploy/network-policy.yaml', 'utf8'));
  await apply(policy, '--namespace', namespace);
  const selector = Object.entries(policy.spec.podSelector.matchLabels)
    .map((pair) => pair.join('='))
    .join();
  const selected = await list('Pod', namespace, selector);
  const listening = selected.flatMap(({ spec }) => spec.containers[0].ports.map(({ containerPort }) => containerPort));
  expect(selected).toHaveLength(2);
  expect(policy.spec.ingress.flatMap(({ ports }) => ports.map(({ port }) => port))).toEqual(
    expect.arrayContaining(listening),
  );

  const refused = await db.request({ type: 'Switchover' });
  await db.outcome(refused);
  expect(await healthOf(await db.get('PostgresOperation', refused))).toBe('Degraded');
  await db.annotate({ 'howdah.dev/pause': 'true' });
  await eventually(async () => expect(await health()).toBe('Suspended'));
  await db.annotate({ 'howdah.dev/pause': null });
  await db.edit({ parameters: { work_men: '1MB' } });
  await eventually(async () => expect(await health()).toBe('Degraded'));
});
