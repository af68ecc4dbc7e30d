import { expect } from 'vitest';
import { PREFERS_SPARE_NODE, SPARE_NODE, withBrokenNode } from '../../support/faults.ts';
import { attempt } from '../../support/howdah.ts';
import { eventually } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

const NAMES = Array.from({ length: 20 }, (_, index) => `db${index + 10}`);
/** They get Services and a status, and no pods. */
const PODLESS = { instances: 1, storage: { size: '512Mi', className: 'missing' } };
const SHARING = { replicas: 2, settings: { shareFleet: true } };

test('replicas share a fleet, take over from one that is cut off, and change to one leader and back', async ({
  sandbox,
  namespace,
}) => {
  await sandbox.takeSpareNode();
  const apart = { topologyKey: 'kubernetes.io/hostname', labelSelector: {} };
  const podAntiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: [apart] };
  const affinity = { ...PREFERS_SPARE_NODE.affinity, podAntiAffinity };
  const operator = await sandbox.installOperator({ ...PREFERS_SPARE_NODE, affinity, ...SHARING });
  const clusters = [];
  for (const name of NAMES) clusters.push(await sandbox.create(PODLESS, name));
  const allFollow = async (port) => {
    for (const db of clusters) await db.edit({ port });
    for (const db of clusters)
      await eventually(async () => expect((await db.get('Service', `${db.name}-rw`)).spec.ports[0].port).toBe(port));
  };
  const eachHasOne = () =>
    eventually(async () => {
      const shares = await operator.shares();
      expect(
        Object.values(shares)
          .flat()
          .sort((a, b) => a.localeCompare(b)),
      ).toEqual(NAMES);
      expect(Object.values(shares).map(({ length }) => length > 0)).toEqual([true, true]);
      return shares;
    });

  await eachHasOne();
  await allFollow(1234);
  const where = ['-n', namespace, '--operator-namespace', operator.namespace];
  expect((await attempt(['ui', ...where])).stderr).toContain('2 replicas share the fleet');

  expect((await operator.pods()).filter(({ spec }) => spec.nodeName === SPARE_NODE)).toHaveLength(1);
  await withBrokenNode('cut', () => allFollow(2345));
  await eachHasOne();

  await operator.configure({ replicas: 1 });
  await allFollow(3456);
  await operator.configure(SHARING);
  await eachHasOne();
});
