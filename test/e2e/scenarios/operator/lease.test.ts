import { expect } from 'vitest';
import { PREFERS_SPARE_NODE, SPARE_NODE, withBrokenNode } from '../../support/faults.ts';
import { eventually, kubectl, remove } from '../../support/kube.ts';
import { logOf, scrape } from '../../support/operator.ts';
import { test } from '../../support/sandbox.ts';

test('a second replica waits, takes over from a leader that is cut off, and is handed the Lease on SIGTERM', async ({
  sandbox,
}) => {
  await sandbox.takeSpareNode();
  const apart = { topologyKey: 'kubernetes.io/hostname', labelSelector: {} };
  const podAntiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: [apart] };
  const affinity = { ...PREFERS_SPARE_NODE.affinity, podAntiAffinity };
  const operator = await sandbox.installOperator({ ...PREFERS_SPARE_NODE, affinity });
  const db = await sandbox.create({ instances: 1, storage: { size: '512Mi', className: 'missing' } });
  const first = await operator.leader();
  expect(first.spec.nodeName).toBe(SPARE_NODE);
  await operator.scale(2);
  const second = (await operator.pods()).find(({ metadata }) => metadata.uid !== first.metadata.uid);
  expect((await scrape(second, '/readyz')).status).toBe(200);
  expect((await scrape(second)).text).toContain('howdah_leader 0');

  await withBrokenNode('cut', async () => {
    await db.edit({ port: 1234 });
    await eventually(async () => expect((await db.get('Service', 'db-rw')).spec.ports[0].port).toBe(1234));
    expect((await operator.leader()).metadata.name).toBe(second.metadata.name);
  });
  const lostAt = (await logOf(first)).findLast(({ msg }) => msg.startsWith('Lost the Lease')).time;
  const ledAt = (await logOf(second)).find(({ msg }) => msg === 'Leading').time;
  expect(
    (await logOf(first)).filter(
      ({ command, level, time }) => command && level === 'info' && (time > lostAt || time > ledAt),
    ),
  ).toEqual([]);
  await eventually(async () => expect((await scrape(first)).text).toContain('howdah_leader 0'));

  const lastWords = kubectl('-n', operator.namespace, 'logs', '--follow', second.metadata.name);
  await remove('Pod', operator.namespace, second.metadata.name);
  expect((await lastWords).split('\n').at(-1)).toContain('"msg":"Stopped"');
  await db.edit({ port: 4321 });
  await eventually(async () => expect((await db.get('Service', 'db-rw')).spec.ports[0].port).toBe(4321));
});
