import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { eventually, kubectl, patch, remove, run } from '../support/kube.ts';
import { scrape, systemOperator } from '../support/operator.ts';
import { CHILD_KINDS } from '../support/product.ts';
import { test } from '../support/sandbox.ts';

describe('a new cluster', () => {
  test('replicates, is secured, and serves a real workload', async ({ create }) => {
    const db = await create({
      instances: 3,
      port: 6432,
      initdb: { locale: 'en_US.UTF-8' },
      resources: { requests: { cpu: 0.05 }, limits: { memory: '1Gi' } },
      replication: { standbys: 2 },
      parameters: {
        work_mem: '96MB',
        jit: false,
        max_connections: 60,
        random_page_cost: 1.5,
        'my.note': "it's \\ $HOME # é",
      },
    });
    const status = await db.ready();
    expect(status).toMatchObject({
      Available: 'True',
      Redundant: 'True',
      Reconciling: 'False',
      Stalled: 'False',
      readyInstances: '3/3',
    });
    expect(status.roles).toMatchObject([{ name: 'app', secret: 'db-role-app' }]);
    expect(status.instances.map(({ pod }) => pod)).toEqual(['db-1-0', 'db-2-0', 'db-3-0']);
    expect(status.dataID).toBeTruthy();
    expect(new Set((await db.children('Pod')).map(({ spec }) => spec.nodeName)).size).toBe(3);
    expect(await kubectl('-n', db.namespace, 'get', 'pgc')).toMatch(new RegExp(`db +Running +3/3 +${status.primary}`));
    expect(await db.psql(status.primary, 'SELECT sync_state FROM pg_stat_replication')).toBe('sync\nsync');

    await db.query('CREATE TABLE numbers AS SELECT n FROM generate_series(1, 1000000) n; ANALYZE numbers');
    await eventually(async () => {
      const rows = await db.query('SELECT count(*)::int, pg_is_in_recovery() AS replica FROM numbers', 'ro');
      expect(rows).toEqual([{ count: 1000000, replica: true }]);
    });
    // This parallel hash needs more shared memory than a container has by default.
    const join =
      'SET parallel_setup_cost = 0; SELECT count(*)::int FROM numbers a JOIN numbers b USING (n) JOIN numbers c USING (n)';
    expect(await db.query(join)).toEqual([{ count: 1000000 }]);

    const expected = {
      work_mem: '96MB',
      jit: 'off',
      max_connections: '60',
      random_page_cost: '1.5',
      'my.note': "it's \\ $HOME # é",
      shared_buffers: '256MB',
      data_checksums: 'on',
      huge_pages_status: 'off',
    };
    const [settings] = await db.query(
      `SELECT ${Object.keys(expected)
        .map((name) => `current_setting('${name}') AS "${name}"`)
        .join(', ')}`,
    );
    expect(settings).toEqual(expected);
    expect(await db.query('SELECT datcollate FROM pg_database WHERE datname = current_database()')).toEqual([
      { datcollate: 'en_US.UTF-8' },
    ]);

    const { uri, password, port } = await db.secret();
    expect(port).toBe('6432');
    expect(await run('psql', [uri, '-XAtc', 'SELECT system_user'])).toBe('scram-sha-256:app');
    await expect(db.queryOnce('SELECT 1', 'rw', { ssl: false })).rejects.toThrow(/no pg_hba.conf entry/);
    await expect(db.queryOnce('SELECT 1', 'rw', { password: 'wrong' })).rejects.toThrow(/authentication failed/);
    await expect(db.queryOnce('SELECT 1', 'rw', { user: 'howdah_replication' })).rejects.toThrow(/rejects connection/);

    const { podIP } = (await db.pod(status.primary)).status;
    const [response] = await once(
      request(`https://${podIP}:8008/restart`, { method: 'POST', rejectUnauthorized: false }).end('{}'),
      'response',
    );
    expect(await text(response)).toBe('client certificate required');
    const may = (...what) =>
      kubectl('-n', db.namespace, 'auth', 'can-i', `--as=system:serviceaccount:${db.namespace}:db`, ...what).then(
        () => true,
        () => false,
      );
    expect(await may('patch', 'pod/db-1-0')).toBe(true);
    expect([await may('patch', 'pod/other'), await may('get', 'secrets'), await may('create', 'configmaps')]).toEqual([
      false,
      false,
      false,
    ]);

    expect((await db.events()).map(({ reason }) => reason)).toEqual(
      expect.arrayContaining(['Creating', 'PrimaryChanged', 'Running']),
    );
    const log = await systemOperator.log();
    expect(log).toContainEqual(
      expect.objectContaining({ cluster: `${db.namespace}/db`, state: 'Creating', command: 'EnsureService' }),
    );
    const everything = JSON.stringify([
      log,
      await db.resource(),
      await db.events(),
      await kubectl('-n', db.namespace, 'logs', `${status.primary}-0`),
    ]);
    for (const secret of [password, 'PRIVATE KEY', 'SCRAM-SHA-256$']) expect(everything).not.toContain(secret);
    expect((await scrape(await systemOperator.leader())).text).toMatch(/howdah_clusters{state="Running"} [1-9]/);
  });

  test('gets back each child that is deleted or edited, and is deleted with its volumes', async ({
    create,
    startWriter,
  }) => {
    const db = await create({ deletionPolicy: { volumes: 'Delete' } });
    const { primary } = await db.ready();
    const replica = primary === 'db-1' ? 'db-2' : 'db-1';
    const writer = await startWriter(db);

    const edits = [
      [
        'Service',
        'db-ro',
        { spec: { selector: { extra: 'label' }, ports: [{ name: 'postgres', port: 1 }] } },
        ({ spec }) => [spec.selector, spec.ports],
      ],
      ['Role', 'db.patroni', { rules: [] }, ({ rules }) => rules],
      ['PodDisruptionBudget', 'db.primary', { spec: { minAvailable: 0 } }, ({ spec }) => spec],
      ['StatefulSet', primary, { spec: { template: { spec: { enableServiceLinks: true } } } }, ({ spec }) => spec],
      [
        'Secret',
        'db-role-app',
        { data: { uri: '' }, metadata: { labels: { 'howdah.dev/cluster': null } } },
        ({ data, metadata }) => [data, metadata.labels],
      ],
      [
        'PersistentVolumeClaim',
        primary,
        { metadata: { labels: { 'howdah.dev/cluster': null } } },
        ({ metadata }) => [metadata.uid, metadata.labels],
      ],
      [
        'ConfigMap',
        'db.patroni-config',
        { metadata: { annotations: { config: '{"ttl":99}' } } },
        ({ metadata }) => metadata.annotations.config,
      ],
    ];
    for (const [kind, name, edit, part] of edits) {
      const before = part(await db.get(kind, name));
      expect(part(await patch(kind, db.namespace, name, edit))).not.toEqual(before);
      await eventually(async () => expect(part(await db.get(kind, name))).toEqual(before));
    }

    const deletions = [
      ['Service', 'db-rw'],
      ['RoleBinding', 'db.patroni'],
      ['PodDisruptionBudget', 'db.replicas'],
      ['Secret', 'db.tls'],
      ['ConfigMap', 'db.patroni-config'],
      ['ConfigMap', 'db.patroni-sync'],
      ['ConfigMap', 'db.patroni-leader'],
      ['StatefulSet', replica],
    ];
    for (const [kind, name] of deletions) {
      const { uid } = (await db.get(kind, name)).metadata;
      await remove(kind, db.namespace, name);
      await eventually(async () => expect((await db.get(kind, name)).metadata.uid).not.toBe(uid));
    }
    await db.ready();
    await writer.progresses();
    expect(await writer.lostRows()).toEqual([]);

    await db.delete();
    await eventually(async () =>
      expect((await Promise.all(CHILD_KINDS.map((kind) => db.children(kind)))).flat()).toEqual([]),
    );
    expect(await systemOperator.log()).not.toContainEqual(
      expect.objectContaining({ cluster: `${db.namespace}/db`, command: 'SetFinalizer', level: 'warn' }),
    );
  });

  test('says what only the operator can see, and recovers when the manifest is mended', async ({ create }) => {
    const db = await create({
      instances: 1,
      storage: { size: '512Mi', className: 'missing' },
      parameters: { work_mem: 'lots' },
    });
    await db.shows({
      state: 'Failed',
      Stalled: 'True',
      step: expect.stringMatching(/storage class missing does not exist/),
    });
    await db.warned(/storage class missing does not exist/);

    await db.edit({ storage: { className: 'local' }, resources: { requests: { cpu: 1000 } } });
    await db.shows({ step: expect.stringMatching(/cannot be scheduled.*Insufficient cpu/) });
    await db.warned(/Insufficient cpu/);

    await db.edit({ resources: { requests: { cpu: '10m' } } });
    await db.shows({ state: 'Failed', step: expect.stringMatching(/invalid value for parameter "work_mem": "lots"/) });
    await db.warned(/work_mem/);

    await db.edit({
      parameters: { work_mem: '8MB' },
      hba: ['hostssl all all all scram-sha-256', 'hostssl all all all guess'],
    });
    await db.shows({
      state: 'Failed',
      step: expect.stringMatching(/invalid authentication method "guess".*spec\.hba\[1\]/),
    });

    await db.edit({ hba: ['host app app all scram-sha-256'] });
    await db.ready();
    await db.query('SELECT 1');
    expect(await db.queryOnce('SHOW work_mem', 'rw', { ssl: false })).toEqual([{ work_mem: '8MB' }]);
    await expect(db.queryOnce('SELECT 1', 'rw', { database: 'postgres' })).rejects.toThrow(/no pg_hba.conf entry/);
  });

  test.for(readdirSync('examples'))('can be made from examples/%s', async (file) => {
    expect(await kubectl('apply', '--dry-run=server', '-f', `examples/${file}`)).toMatch(/howdah\.dev/);
  });
});
