import { expect } from 'vitest';
import { Database } from '../../support/database.ts';
import { keepingPodsOff, withBrokenNode } from '../../support/faults.ts';
import { apply, eventually, get, kubectl, list, remove, run, throughout } from '../../support/kube.ts';
import {
  leaderPod,
  operatorLog,
  operatorPods,
  restartOperator,
  SYSTEM,
  scaleOperator,
  scrape,
  upgradeOperator,
} from '../../support/operator.ts';
import { test } from '../../support/sandbox.ts';
import { withRewritingWebhook } from '../../support/webhook.ts';

const commandsFor = async (db) =>
  (await operatorLog()).filter(({ cluster, command }) => command && cluster === `${db.namespace}/${db.name}`);

test('defaults, webhooks, resyncs, restarts and upgrades restart no pod', async ({ namespace, create }) => {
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
    const done = await commandsFor(db);
    for (let resync = 0; resync < 10; resync++) await db.annotate({ resync: String(resync) });
    await throughout(6, async () => expect(await commandsFor(db)).toEqual(done));

    await restartOperator();
    const undo = await upgradeOperator({ settings: { defaultImage: 'howdah.local/newer:1' } });
    try {
      await eventually(async () =>
        expect(await operatorLog()).toContainEqual(
          expect.objectContaining({ cluster: `${namespace}/db`, state: 'Running' }),
        ),
      );
      await throughout(6, async () => expect(await commandsFor(db)).toEqual([]));
      expect(await db.ready()).toMatchObject({ image: process.env.HOWDAH_POSTGRES_IMAGE });
      expect(await db.incarnations()).toEqual(pods);
    } finally {
      await undo();
    }
  });
});

test('a second replica waits, takes over from a leader that is cut off, and is handed the Lease on SIGTERM', async ({
  create,
}) => {
  const db = await create({ instances: 1, storage: { size: '512Mi', className: 'missing' } });
  const first = await leaderPod();
  const { nodeName } = first.spec;
  await keepingPodsOff(nodeName, () => scaleOperator(2));
  try {
    const second = (await operatorPods()).find(({ metadata }) => metadata.uid !== first.metadata.uid);
    expect((await scrape(second, '/readyz')).status).toBe(200);
    expect((await scrape(second)).text).toContain('howdah_leader 0');

    await withBrokenNode(nodeName, 'cut', async () => {
      await db.edit({ port: 1234 });
      await eventually(async () => expect((await db.get('Service', 'db-rw')).spec.ports[0].port).toBe(1234));
      expect((await leaderPod()).metadata.name).toBe(second.metadata.name);
    });
    const logOf = async ({ metadata }) =>
      (await kubectl('-n', SYSTEM, 'logs', metadata.name)).split('\n').map((line) => JSON.parse(line));
    const lostAt = (await logOf(first)).findLast(({ msg }) => msg.startsWith('Lost the Lease')).time;
    const ledAt = (await logOf(second)).find(({ msg }) => msg === 'Leading').time;
    expect(
      (await logOf(first)).filter(
        ({ command, level, time }) => command && level === 'info' && (time > lostAt || time > ledAt),
      ),
    ).toEqual([]);
    await eventually(async () => expect((await scrape(first)).text).toContain('howdah_leader 0'));

    const lastWords = kubectl('-n', SYSTEM, 'logs', '--follow', second.metadata.name);
    await remove('Pod', SYSTEM, second.metadata.name);
    expect((await lastWords).split('\n').at(-1)).toContain('"msg":"Stopped"');
    await db.edit({ port: 4321 });
    await eventually(async () => expect((await db.get('Service', 'db-rw')).spec.ports[0].port).toBe(4321));
  } finally {
    await scaleOperator(1);
  }
});

test("the operator's settings apply, and it watches only the namespaces that it is given", async ({
  namespace,
  create,
}) => {
  const priorityClass = {
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: 'howdah-test' },
    value: 10,
  };
  await apply(priorityClass);
  const [registry, path] = process.env.HOWDAH_POSTGRES_IMAGE.split('/');
  const undo = await upgradeOperator({
    settings: {
      namespaces: [namespace],
      defaultImage: `example.org/${path}`,
      imageRegistry: registry,
      defaultPriorityClass: 'howdah-test',
      minimumLimits: { memory: '400Mi' },
      allowSidecars: false,
      allowInitContainers: false,
    },
  });
  const elsewhere = await new Database('default', 'unwatched').apply({});
  try {
    const db = await create({ instances: 1, resources: { limits: { memory: '10Mi' }, requests: { cpu: '10m' } } });
    const extra = [{ name: 'extra', image: 'any' }];
    const sidecar = await create({ podTemplate: { spec: { containers: extra } } }, 'sidecar');
    const init = await create({ podTemplate: { spec: { initContainers: extra } } }, 'init');
    await db.ready();
    expect((await db.pod('db-1')).spec).toMatchObject({
      priorityClassName: 'howdah-test',
      containers: [{ image: process.env.HOWDAH_POSTGRES_IMAGE, resources: { limits: { memory: '400Mi' } } }],
    });
    await sidecar.shows({ state: 'Failed', step: expect.stringMatching(/sidecar extra.*allowSidecars/) });
    await init.shows({ state: 'Failed', step: expect.stringMatching(/init container extra.*allowInitContainers/) });
    expect([...(await sidecar.children('Pod')), ...(await init.children('Pod'))]).toEqual([]);
    expect((await elsewhere.resource()).status).toEqual({});
    await expect(
      kubectl('auth', 'can-i', 'list', 'secrets', '-n', 'default', `--as=system:serviceaccount:${SYSTEM}:howdah`),
    ).rejects.toThrow(/no/);
    await expect(upgradeOperator({ settings: { allowSidecar: false } })).rejects.toThrow(/allowSidecar/);
  } finally {
    await elsewhere.delete();
    await undo();
    await kubectl('delete', 'priorityclass', 'howdah-test');
  }
});

test('a second release runs the namespace that the first leaves to it, under its own Lease', async ({
  namespace,
  create,
}) => {
  const second = `${namespace}-operator`;
  const values = await run('helm', ['-n', SYSTEM, 'get', 'values', 'howdah', '-o', 'json']);
  const undo = await upgradeOperator({ settings: { namespaces: ['default'] } });
  const first = await new Database('default', 'first').apply({ instances: 1 });
  try {
    const options = ['--set', 'crds.install=false', '--set', `settings.namespaces={${namespace}}`, '--values', '-'];
    await run('helm', ['-n', second, 'install', 'howdah', 'charts/howdah', '--create-namespace', ...options], values);
    const db = await create({ instances: 1 });
    await Promise.all([first.ready(), db.ready()]);
    const clustersOf = async (home) => {
      const [pod] = await list('Pod', home);
      expect((await get('Lease', home, 'howdah')).spec.holderIdentity).toContain(pod.metadata.name);
      return new Set((await kubectl('-n', home, 'logs', pod.metadata.name)).match(/(?<="cluster":")[^"]+/g));
    };
    expect(await clustersOf(SYSTEM)).toEqual(new Set(['default/first']));
    expect(await clustersOf(second)).toEqual(new Set([`${namespace}/db`]));

    await run('helm', ['-n', second, 'uninstall', 'howdah', '--wait']);
    await first.change({ parameters: { work_mem: '5MB' } });
  } finally {
    await run('helm', ['-n', second, 'uninstall', 'howdah', '--ignore-not-found']);
    await kubectl('delete', 'namespace', second, '--ignore-not-found');
    await first.delete();
    await undo();
  }
});
