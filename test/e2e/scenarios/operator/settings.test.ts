import { expect } from 'vitest';
import { Database } from '../../support/database.ts';
import { apply, eventually, kubectl, patch, throughout } from '../../support/kube.ts';
import { SHARD, systemOperator } from '../../support/operator.ts';
import { test } from '../../support/sandbox.ts';
import { withRewritingWebhook } from '../../support/webhook.ts';

test('defaults, webhooks, resyncs, restarts and upgrades restart no pod', async ({ namespace, create, operator }) => {
  const commands = async () => (await operator.log()).filter(({ cluster, command }) => command && cluster);
  await withRewritingWebhook(namespace, async () => {
    const db = await create({ resources: { requests: { cpu: '0.05', memory: '131072Ki' } } });
    await db.ready();
    expect((await db.get('StatefulSet', 'db-1')).spec.template.spec.terminationGracePeriodSeconds).toBe(77);
    const pods = await db.incarnations();

    await db.edit({
      resources: { requests: { cpu: '50m', memory: '128Mi' }, limits: {} },
      podTemplate: { spec: { tolerations: [] } },
      hba: [],
    });
    await db.ready();
    const done = await commands();
    for (let resync = 0; resync < 10; resync++) await db.annotate({ resync: String(resync) });
    await throughout(6, async () => expect(await commands()).toEqual(done));

    await operator.restart();
    await operator.configure({ settings: { defaultImage: 'howdah.local/newer:1' } });
    await eventually(async () =>
      expect(await operator.log()).toContainEqual(
        expect.objectContaining({ cluster: `${namespace}/db`, state: 'Running' }),
      ),
    );
    await throughout(6, async () => expect(await commands()).toEqual([]));
    expect(await db.ready()).toMatchObject({ image: process.env.HOWDAH_POSTGRES_IMAGE });
    expect(await db.incarnations()).toEqual(pods);
  });
});

test('a second operator has its own settings, namespaces and Lease, and its removal leaves the first at work', async ({
  sandbox,
  namespace,
  create,
}) => {
  const priorityClass = {
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: namespace },
    value: 10,
  };
  await apply(priorityClass);
  const [registry, path] = process.env.HOWDAH_POSTGRES_IMAGE.split('/');
  const operator = await sandbox.installOperator({
    settings: {
      namespaces: [namespace],
      defaultImage: `example.org/${path}`,
      imageRegistry: registry,
      defaultPriorityClass: namespace,
      minimumLimits: { memory: '400Mi' },
      allowSidecars: false,
      allowInitContainers: false,
      keepFinishedOperations: '1s',
    },
  });
  const elsewhere = await new Database('default', namespace).apply(
    { storage: { size: '512Mi', className: 'missing' } },
    { labels: { [SHARD]: namespace } },
  );
  try {
    const db = await create({ instances: 1, resources: { limits: { memory: '10Mi' }, requests: { cpu: '10m' } } });
    const extra = [{ name: 'extra', image: 'any' }];
    const sidecar = await create({ podTemplate: { spec: { containers: extra } } }, 'sidecar');
    const init = await create({ podTemplate: { spec: { initContainers: extra } } }, 'init');
    await db.ready();
    expect((await db.pod('db-1')).spec).toMatchObject({
      priorityClassName: namespace,
      containers: [{ image: process.env.HOWDAH_POSTGRES_IMAGE, resources: { limits: { memory: '400Mi' } } }],
    });
    await sidecar.shows({ state: 'Failed', step: expect.stringMatching(/sidecar extra.*allowSidecars/) });
    await init.shows({ state: 'Failed', step: expect.stringMatching(/init container extra.*allowInitContainers/) });
    expect([...(await sidecar.children('Pod')), ...(await init.children('Pod'))]).toEqual([]);
    expect((await elsewhere.resource()).status).toEqual({ observedGeneration: -1 });
    await expect(
      kubectl(
        'auth',
        'can-i',
        'list',
        'secrets',
        '-n',
        'default',
        `--as=system:serviceaccount:${operator.namespace}:howdah`,
      ),
    ).rejects.toThrow(/no/);
    await expect(operator.configure({ settings: { allowSidecar: false } })).rejects.toThrow(/allowSidecar/);

    const refused = await db.request({ type: 'Switchover' });
    await eventually(async () => expect(await db.get('PostgresOperation', refused)).toBeUndefined());

    const clustersOf = async (each) => (await each.log()).map(({ cluster }) => cluster);
    expect(await clustersOf(operator)).toContain(`${namespace}/db`);
    expect(await clustersOf(systemOperator)).not.toContain(`${namespace}/db`);
    await operator.uninstall();
    await patch('PostgresCluster', 'default', namespace, { metadata: { labels: { [SHARD]: null } } });
    await elsewhere.shows({ state: 'Failed' });
  } finally {
    await elsewhere.delete();
    await kubectl('delete', 'priorityclass', namespace);
  }
});
