import { describe, expect } from 'vitest';
import { eventually, remove, throughout } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

describe('other ways in', () => {
  test('read replicas have their own shape, may be synchronous or delayed, and are never promoted', async ({
    create,
  }) => {
    const db = await create({
      readReplicas: [
        {
          name: 'fresh',
          synchronous: true,
          resources: { requests: { memory: '256Mi' } },
          podTemplate: { metadata: { labels: { own: 'yes' } } },
        },
        { name: 'late', applyDelay: '1h', storage: { size: '600Mi', className: 'local-fixed' } },
      ],
      services: [
        { name: 'late', target: 'late' },
        { name: 'standbys', target: 'standbys' },
        { name: 'read', target: 'replicas' },
        { name: 'each', target: 'eachInstance' },
      ],
    });
    const { primary, replica } = await db.pair();
    expect(await db.volumes()).toContain('db-late-r1 local-fixed 600Mi');
    expect(await db.psql('db-fresh-r1', 'SHOW shared_buffers')).toBe('64MB');
    expect((await db.pod('db-fresh-r1')).metadata.labels.own).toBe('yes');
    const behind = {
      ro: [replica, 'db-fresh-r1'],
      read: [replica, 'db-fresh-r1'],
      late: ['db-late-r1'],
      standbys: [replica],
      'each-1': ['db-1'],
      'each-late-r1': ['db-late-r1'],
    };
    for (const [service, instances] of Object.entries(behind))
      await eventually(async () => expect(await db.endpoints(service)).toEqual(instances));
    const states = 'SELECT application_name, sync_state FROM pg_stat_replication ORDER BY 1';
    expect(await db.psql(primary, states)).toBe(`${replica}-0|sync\ndb-fresh-r1-0|sync\ndb-late-r1-0|async`);

    await db.query('CREATE TABLE news ()');
    await eventually(() => db.psql('db-fresh-r1', 'TABLE news'));
    await throughout(3, () => expect(db.psql('db-late-r1', 'TABLE news')).rejects.toThrow(/does not exist/));

    expect(await db.operate({ type: 'Switchover', instance: 'db-fresh-r1' })).toMatch(/^Failed.*never promoted/);
    await remove('Pod', db.namespace, `${primary}-0`);
    await db.shows({ primary: replica, Ready: 'True' });
    expect(await db.operate({ type: 'Restart', instance: 'db-late-r1' })).toMatch(/^Succeeded/);
  });

  test('a Service changes its type in both directions, keeps a fixed node port, and goes with its entry', async ({
    create,
  }) => {
    const db = await create({ instances: 1 });
    await db.ready();
    const service = async (entry) => {
      await db.change({
        services: [
          { name: 'public', ...entry },
          { name: 'rw', metadata: { labels: { adjusted: 'yes' } } },
        ],
      });
      return db.get('Service', 'db-public');
    };
    const { hostIP } = (await db.pod('db-1')).status;

    await service({ spec: { type: 'NodePort', ports: [{ nodePort: 30432 }] } });
    // The name is verified too, so this also shows that the certificate was renewed in place.
    await eventually(() => db.queryOnce('SELECT 1', 'public', { host: hostIP, port: 30432 }));
    expect((await db.get('Service', 'db-rw')).metadata.labels.adjusted).toBe('yes');

    const balanced = {
      type: 'LoadBalancer',
      loadBalancerSourceRanges: ['192.0.2.0/24'],
      externalTrafficPolicy: 'Local',
    };
    expect(
      await service({
        metadata: { annotations: { lb: 'internal' } },
        spec: { ...balanced, ports: [{ port: 7000, nodePort: 30432 }] },
      }),
    ).toMatchObject({
      metadata: { annotations: { lb: 'internal' } },
      spec: { ...balanced, ports: [{ port: 7000, nodePort: 30432 }] },
    });

    const plain = await service({});
    expect(plain.spec).toMatchObject({ type: 'ClusterIP', ports: [{ port: 5432 }] });
    expect([plain.spec.ports[0].nodePort, plain.spec.loadBalancerSourceRanges, plain.metadata.annotations.lb]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    await db.query('SELECT 1', 'public');

    expect((await service({ spec: { clusterIP: 'None' } })).spec.clusterIP).toBe('None');
    expect((await service({ spec: { type: 'NodePort' } })).spec.ports[0].nodePort).toBeGreaterThan(0);
    await db.change({ services: null });
    expect((await db.children('Service')).map(({ metadata }) => metadata.name)).toEqual(['db--pods', 'db-ro', 'db-rw']);
  });
});
