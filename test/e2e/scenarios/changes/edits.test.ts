import { expect } from 'vitest';
import { Database, withEnv } from '../../support/database.ts';
import { planAndApply } from '../../support/howdah.ts';
import { eventually } from '../../support/kube.ts';
import { CHILD_KINDS } from '../../support/product.ts';
import { test } from '../../support/sandbox.ts';

const kinds = (steps) => steps.map((step) => step.split(' ')[0]).join(' ');
const ROLL = 'Restart Switchover Restart';

/** Everything that says what a cluster is, less its name, its identity and the generation of its volumes. */
async function shapeOf(db) {
  const { metadata, status } = await db.resource();
  const objects = (await Promise.all(CHILD_KINDS.map((kind) => db.children(kind)))).flatMap((items, index) =>
    items.map(({ metadata: { name, labels }, spec, rules }) => {
      const kind = CHILD_KINDS[index];
      const parts = {
        StatefulSet: () => spec,
        PodDisruptionBudget: () => spec,
        Role: () => rules,
        Service: () => [spec.type, spec.selector, spec.ports.map(({ port }) => port)],
        PersistentVolumeClaim: () => [spec.storageClassName, spec.resources],
      };
      return { kind, name, team: labels.team, part: parts[kind]?.() };
    }),
  );
  const settings = `SELECT name, setting FROM pg_settings WHERE name NOT IN ('cluster_name', 'synchronous_standby_names') AND name !~ '^(primary|recovery)_' ORDER BY 1`;
  const patroni = JSON.parse((await db.get('ConfigMap', `${db.name}.patroni-config`)).metadata.annotations.config);
  // A digest of the rest, which has the cluster's name in it.
  delete patroni.postgresql.parameters['howdah.config_version'];
  const shape = {
    objects,
    patroni,
    settings: (await db.psql(status.primary, settings)).split('\n'),
    hba: await db.psql(status.primary, 'SELECT type, database, user_name, address, auth_method FROM pg_hba_file_rules'),
  };
  return JSON.parse(
    JSON.stringify(shape)
      .replaceAll(metadata.uid, 'UID')
      .replaceAll(db.name, 'NAME')
      .replace(/(NAME-\d)\.\d/g, '$1'),
  );
}

test('a chain of edits goes as planned, loses no acknowledged row, and ends as a new cluster would', async ({
  create,
  startWriter,
}) => {
  const db = await create({}, 'edited');
  await db.ready();
  let port = 5432;
  const writer = await startWriter(db, { target: () => ({ port }) });
  const everywhere = async (sql) => [
    ...new Set(await Promise.all((await db.status()).instances.map(({ name }) => db.psql(name, sql)))),
  ];
  const onPrimary = async (sql) => db.psql((await db.status()).primary, sql);
  const step = async (spec, expected) => {
    const timeline = await db.timeline();
    const steps = await planAndApply(db, spec);
    port = spec.port ?? port;
    expect(kinds(steps), JSON.stringify(spec)).toBe(expected);
    expect(await db.timeline(), JSON.stringify(spec)).toBe(timeline + Number(expected.includes('Switchover')));
    await writer.progresses();
  };

  await step({ parameters: { work_mem: '7MB', statement_timeout: '1h' } }, '');
  expect(await everywhere('SHOW work_mem')).toEqual(['7MB']);
  await step({ parameters: { work_mem: null, statement_timeout: null } }, '');
  expect(await everywhere("SELECT current_setting('work_mem'), current_setting('statement_timeout')")).toEqual([
    '4MB|0',
  ]);
  await step({ hba: ['hostssl app app all scram-sha-256'] }, '');
  await expect(db.queryOnce('SELECT 1', 'rw', { database: 'postgres' })).rejects.toThrow(/no pg_hba.conf entry/);
  await step({ port: 6543 }, '');
  expect((await db.secret()).uri).toContain(':6543/');

  await step(
    { parameters: { max_connections: 150, shared_preload_libraries: 'pg_stat_statements,auto_explain' } },
    // The old primary restarts by stepping down, so it needs no new pod.
    'Restart Switchover',
  );
  expect(await everywhere('SHOW max_connections')).toEqual(['150']);
  expect(await everywhere('SHOW shared_preload_libraries')).toEqual(['pg_stat_statements,auto_explain']);
  // A lower limit goes the other way round: the primary, in place, and then its standby.
  const { primary, replica } = await db.pair();
  expect(await planAndApply(db, { parameters: { max_connections: 80 } })).toEqual([
    `Restart ${primary}`,
    `Restart ${replica}`,
  ]);
  expect(await everywhere('SHOW max_connections')).toEqual(['80']);

  // The same bytes under another name.
  const image = (await db.pod(primary)).status.containerStatuses[0].imageID;
  await step(
    { image, ...withEnv('yes'), antiAffinity: { policy: 'required' }, parameters: { shared_preload_libraries: null } },
    ROLL,
  );
  expect(await everywhere('SHOW shared_preload_libraries')).toEqual(['']);
  expect((await db.children('Pod')).map(({ spec }) => spec.containers[0].image)).toEqual([image, image]);

  await step({ storage: { size: '640Mi' } }, '');
  await step({ instances: 3, replication: { standbys: 2 } }, '');
  expect(await onPrimary('SELECT sync_state FROM pg_stat_replication')).toBe('sync\nsync');
  await step({ replication: { mode: 'strict' } }, '');
  await step({ readReplicas: [{ name: 'reports' }] }, '');
  await step(
    { services: [{ name: 'reports', target: 'reports' }], inheritedMetadata: { labels: { team: 'shop' } } },
    '',
  );
  await step({ readReplicas: null, services: null }, 'ScaleDown');

  expect(await db.operate({ type: 'Switchover', instance: 'edited-3' })).toMatch(/^Succeeded/);
  await step({ instances: 2, replication: { standbys: 1 } }, 'Switchover ScaleDown');
  const slots = 'SELECT slot_name FROM pg_replication_slots';
  await eventually(async () => expect(await everywhere(slots)).toEqual(['edited_2_0', 'edited_1_0']));

  await step({ storage: { className: 'local-fixed', size: '512Mi' } }, 'Rebuild Restart Switchover Rebuild Restart');
  await step({ replication: { mode: 'asynchronous' } }, '');
  await eventually(async () => expect(await onPrimary('SELECT sync_state FROM pg_stat_replication')).toBe('async'));
  await step({ replication: { mode: 'synchronous' } }, '');
  expect(await writer.lostRows()).toEqual([]);

  const fresh = await new Database(db.namespace, 'afresh').apply((await db.resource()).spec);
  await fresh.ready();
  const [edited, afresh] = [await shapeOf(db), await shapeOf(fresh)];
  expect(edited).toEqual(afresh);
});
