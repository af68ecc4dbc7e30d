import { describe, expect } from 'vitest';
import { planAndApply } from '../../support/howdah.ts';
import { list } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

describe('disks', () => {
  test('a lone instance moves to a smaller volume through a stand-in', async ({ create, startWriter }) => {
    const db = await create({ instances: 1, storage: { size: '1Gi' } });
    await db.ready();
    const writer = await startWriter(db);
    const steps = await planAndApply(db, { storage: { size: '512Mi' } });
    expect(steps).toEqual([
      'Rebuild db-2',
      'Switchover db-1',
      'Rebuild db-1',
      'Restart db-1',
      'Switchover db-2',
      'ScaleDown db-2',
    ]);
    expect(await db.volumes()).toEqual(['db-1.2 local 512Mi']);
    expect(await writer.lostRows()).toEqual([]);
  });

  test('a placement that local volumes cannot follow rebuilds one instance at a time', async ({
    create,
    startWriter,
  }) => {
    const db = await create({ antiAffinity: { policy: 'preferred' } });
    await db.ready();
    const writer = await startWriter(db);
    const nodes = async () => (await db.children('Pod')).map(({ spec }) => spec.nodeName);
    const used = await nodes();
    const free = (await list('Node')).find(({ metadata, spec }) => !spec.taints && !used.includes(metadata.name))
      .metadata.name;
    const steps = await planAndApply(db, {
      podTemplate: { spec: { nodeSelector: { 'kubernetes.io/hostname': free } } },
    });
    expect(steps.filter((step) => !step.startsWith('Restart')).map((step) => step.split(' ')[0])).toEqual([
      'Rebuild',
      'Switchover',
      'Rebuild',
    ]);
    expect(await nodes()).toEqual([free, free]);
    expect(await writer.lostRows()).toEqual([]);
  });
});
