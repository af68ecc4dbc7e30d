import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { lost, valuesOf } from '../../../support/compatibility.ts';
import { Database, manifestOf, withEnv } from '../../support/database.ts';
import { onHost } from '../../support/hosted.ts';
import { forwardVisualizer } from '../../support/howdah.ts';
import { apply, eventually, kubectl, remove } from '../../support/kube.ts';
import { asRole, publishedFor } from '../../support/logins.ts';
import { systemOperator } from '../../support/operator.ts';
import { PATIENT, POOLED } from '../../support/pooled.ts';
import { CHILD_KINDS } from '../../support/product.ts';
import { RELEASES, WORKING_TREE } from '../../support/releases.ts';
import { commit, ROWS, rowsOf } from '../../support/rows.ts';
import { archived, protectedBy, repositoryIn } from '../../support/s3.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';
import { upgraded } from '../../support/versions.ts';
import { Writer } from '../../support/writer.ts';
import { commandFields, endpointFields, fieldsIn, instanceMetrics, jsonOf, operatorMetrics } from './outputs.ts';

const { helm } = systemOperator;
const tagOf = (image) => image.split(':').at(-1);
const ROLES = [
  { name: 'etl', flags: ['createdb'] },
  { name: 'report', passwordSecret: 'mine' },
];

/** Changes whenever a container or a PostgreSQL server restarts. */
async function processesOf(db) {
  // A delayed replica may not have the application's database yet.
  const startOf = ({ name }) => db.psql(name, 'SELECT pg_postmaster_start_time()', 'postgres');
  const started = (await db.status()).instances.map(startOf);
  const containers = `docker ps -q --filter label=howdah.dev/data-path=${db.dataPath} | xargs docker inspect -f '{{.Id}} {{.State.StartedAt}}'`;
  const ofPod = ({ metadata, status }) => [metadata.uid, status.containerStatuses[0].restartCount];
  return [
    await Promise.all(started),
    db.dataPath
      ? await Promise.all(['a', 'b', 'c'].map((host) => onHost(host, containers)))
      : (await db.children('Pod')).map(ofPod),
  ];
}

/** What others may refer to: each child with its labels, and the Secret of each role. */
async function objectsOf(db) {
  const facts = [];
  for (const kind of CHILD_KINDS)
    for (const { metadata, data } of await db.children(kind)) {
      const isPublished = kind === 'Secret' && data.password;
      facts.push(
        ...valuesOf(
          { uid: metadata.uid, labels: metadata.labels, ...(isPublished && { data }) },
          `${kind} ${metadata.name}`,
        ),
      );
    }
  return facts;
}

/** On pods it shuts down in order. On hosts it is killed, and stays down until another leads. */
async function loseThePrimary(db, primary) {
  if (!db.dataPath) return remove('Pod', db.namespace, `${primary}-0`);
  await db.annotate({ 'howdah.dev/pause': 'reconcile' });
  await db.shows({ state: 'Paused' });
  await onHost(db.memberOf(primary), `docker kill ${db.container(primary)}`);
  await db.shows({ Available: 'True', primary: expect.not.stringMatching(primary) });
  return db.annotate({ 'howdah.dev/pause': null });
}

describe.for(RELEASES)('after an upgrade from $commit', (release) => {
  /** `on` has a cluster for each runtime, with roles and backups. The other examples run as they are. */
  const [on, examples, backups, writers, before] = [{}, [], {}, {}, { runs: {} }];
  let [sandbox, namespace, values, repository, stuck, edited, outdated] = [];
  const clusters = () => [on.pods, on.hosts, ...examples.map(({ db }) => db)];
  const ofEach = async (read) =>
    Object.fromEntries(await Promise.all(clusters().map(async (db) => [db.name, await read(db)])));

  async function install() {
    values = await systemOperator.values();
    await helm(['uninstall', 'howdah', '--wait']);
    const images = `image.tag=${tagOf(release.operatorImage)},settings.defaultImage=${release.postgresImage}`;
    const options = ['--values', '-', '--set-string', images, '--take-ownership', '--force-conflicts'];
    const known = JSON.parse(values);
    for (const later of ['images', 'redisImage']) delete known.settings[later];
    await helm(['install', 'howdah', release.path('charts/howdah'), ...options], JSON.stringify(known));
    await systemOperator.settled();
    const installed = JSON.parse(await kubectl('get', 'crd', 'postgresclusters.howdah.dev', '--output', 'json'));
    const { spec } = parse(readFileSync(release.path('crds/postgresclusters.yaml'), 'utf8'));
    expect(installed.spec.versions[0].schema).toEqual(spec.versions[0].schema);
  }

  async function createClusters() {
    await putSecret(namespace, 'mine', { password: 'my own' });
    repository = await repositoryIn(namespace);
    for (const file of readdirSync(release.path('examples'))) {
      const manifest = parse(readFileSync(release.path(`examples/${file}`), 'utf8'));
      const { metadata, spec } = manifest;
      if (file === 'backup.yaml') {
        // Its source names the same repository, by an alias.
        spec.backup.repositories[0].s3.path = repository.s3.path;
        const full = { ...spec, ...POOLED, roles: [...POOLED.roles, ...ROLES], monitoring: {} };
        on.pods = await sandbox.create(full, metadata.name);
        edited = manifestOf(metadata.name, namespace, { ...full, ...withEnv('yes') });
      } else if (file === 'hosts.yaml') {
        const backup = { repositories: [await repositoryIn(namespace, 'hosts')] };
        const full = { ...spec, backup, roles: [{ name: 'app' }, ...ROLES], databases: POOLED.databases };
        on.hosts = await sandbox.createOn('hosts', 0, full, metadata.name);
      } else {
        examples.push({ db: new Database(namespace, metadata.name), manifest });
      }
    }
    outdated = await new Database(namespace, 'outdated').apply({ instances: 2, storage: { size: '1Gi' } });
    stuck = await new Database(namespace, 'stuck').apply({ storage: { size: '1Gi', className: 'missing' } });
    await stuck.shows({ state: 'Failed' });
  }

  async function fill(runtime) {
    const db = on[runtime];
    await protectedBy(db, 400);
    await commit(db, 'old');
    const taken = await jsonOf(release, db, ['backup', db.name, '--type', 'incremental']);
    backups[runtime] = taken.metadata.name;
    if (runtime === 'pods') backups.dump = (await db.backUp({ type: 'logical' })).id;
    await commit(db, 'later');
    const switched = await jsonOf(release, db, ['switchover', db.name]);
    await db.shows({ Ready: 'True', Redundant: 'True', repositories: [{ backupCount: runtime === 'pods' ? 3 : 2 }] });
    writers[runtime] = await Writer.start(db, { ...PATIENT, everyMs: 200 });
    before.runs[runtime] = [...fieldsIn(taken, 'backup'), ...fieldsIn(switched, 'operation')];
  }

  async function outputsOf(tree) {
    let stop;
    const address = await forwardVisualizer((ending) => (stop = ending), tree.command);
    const served = await endpointFields(address, [on.pods, on.hosts, stuck]).finally(stop);
    return [...served, ...(await operatorMetrics()), ...(await commandFields(tree, [on.pods, on.hosts], edited))];
  }

  beforeAll(async () => {
    sandbox = await Sandbox.open();
    namespace = sandbox.namespace;
    await install();
    await createClusters();
    await Promise.all(['pods', 'hosts'].map(fill));
    // Only now, since an idle instance takes CPU time too.
    for (const { manifest } of examples) await apply(manifest, '--namespace', namespace);
    before.outputs = await outputsOf(release);
    await ofEach((db) => db.ready());
    await outdated.ready();
    await commit(outdated, 'old');
    before.instanceMetrics = await instanceMetrics(on.pods);
    before.passwords = { pods: await publishedFor(on.pods, 'etl'), hosts: await publishedFor(on.hosts, 'etl') };
    [before.processes, before.objects] = [await ofEach(processesOf), await ofEach(objectsOf)];
    before.status = await ofEach((db) => db.status());

    // As docs/installing.md has it.
    await helm([
      'upgrade',
      'howdah',
      'charts/howdah',
      '--reset-then-reuse-values',
      '--set',
      `image.tag=${JSON.parse(values).image.tag},settings.defaultImage=${JSON.parse(values).settings.defaultImage}`,
    ]);
    await systemOperator.settled();
  }, 900_000);

  // oxlint-disable-next-line no-empty-pattern -- Vitest reads fixtures from this pattern
  afterAll(async ({}, suite) => {
    await Promise.all(Object.values(writers).map((writer) => writer.stop()));
    if (suite.tasks.some(({ result }) => result?.state !== 'pass')) await sandbox.describe().catch(console.log);
    await systemOperator.reinstall(values);
    await sandbox.close();
  });

  test('no database restarts, and every row, password and object holds', async () => {
    for (const { db, manifest } of examples) {
      await apply(manifest, '--namespace', namespace);
      expect((await db.resource()).metadata.generation, db.name).toBe(1);
    }
    // Only the new operator can put this in force, and it says so only when it has nothing else to do.
    await ofEach(async (db) => expect(await db.change({ parameters: { work_mem: '5MB' } }), db.name).toEqual([]));
    await ofEach(async (db) => {
      const { primary, dataID } = before.status[db.name];
      expect(await db.status()).toMatchObject({
        primary,
        dataID,
        image: release.postgresImage,
        PendingMaintenance: 'False',
      });
      expect(lost(before.objects[db.name], await objectsOf(db))).toEqual([]);
    });
    expect(await ofEach(processesOf)).toEqual(before.processes);
    for (const [runtime, db] of Object.entries(on)) {
      expect([await rowsOf(db), writers[runtime].errors]).toEqual(['old later', 0]);
      expect(await db.psql(before.status[db.name].primary, 'SELECT user', before.passwords[runtime].uri)).toBe('etl');
      expect(await db.queryOnce('SELECT user', 'rw', { user: 'report', password: 'my own' })).toEqual([
        { user: 'report' },
      ]);
    }
    await Promise.all(examples.splice(0).map(({ db }) => db.delete()));
  });

  test('a cluster that it made goes to PostgreSQL 18 under writes, with every row', async () => {
    expect((await outdated.ready()).image).toBe(release.postgresImage);
    writers.outdated = await Writer.start(outdated);
    await outdated.edit({ version: 18, image: JSON.parse(values).settings.images[18] });
    await upgraded(outdated, 18);
    await writers.outdated.progresses();
    expect([await writers.outdated.lostRows(), await rowsOf(outdated)]).toEqual([[], 'old']);
    await writers.outdated.stop();
    await outdated.delete();
  });

  describe.concurrent('the data', () => {
    test.for(['pods', 'hosts'])('on %s fails over, is rebuilt and is backed up with the old image', async (runtime) => {
      const [db, writer] = [on[runtime], writers[runtime]];
      const { primary } = await db.shows({ Ready: 'True', Redundant: 'True' });
      await loseThePrimary(db, primary);
      await eventually(async () => expect((await db.ready()).primary).not.toBe(primary));
      const volumes = await db.volumes();
      await jsonOf(WORKING_TREE, db, ['rebuild', db.name, primary, '--yes']);
      expect(lost(await db.volumes(), volumes)).toHaveLength(1);
      expect(await db.psql(primary, ROWS)).toBe('old later');
      const switched = await jsonOf(WORKING_TREE, db, ['switchover', db.name]);
      await writer.progresses();
      expect(await writer.lostRows()).toEqual([]);
      const taken = await jsonOf(WORKING_TREE, db, ['backup', db.name, '--type', 'incremental']);
      expect(await db.operate({ type: 'Drill', query: `SELECT (${ROWS}) = 'old later'` })).toMatch(/^Succeeded/);
      const fields = [...fieldsIn(taken, 'backup'), ...fieldsIn(switched, 'operation')];
      expect(lost(before.runs[runtime], fields)).toEqual([]);
    });

    test('of an old backup and an old dump is restored by the new image, which has the same metrics', async () => {
      const sources = {
        restored: { restore: { backupRef: backups.pods, target: { endOfBackup: true } } },
        imported: { import: { repository, backup: backups.dump } },
      };
      for (const [name, source] of Object.entries(sources)) {
        const spec = { instances: 1, image: process.env.HOWDAH_POSTGRES_IMAGE, source, monitoring: {} };
        const copy = await new Database(namespace, name).apply(spec);
        await copy.ready();
        expect(await rowsOf(copy)).toBe('old');
        expect(before.instanceMetrics).toContain('howdah_volume_free_bytes gauge');
        await eventually(async () => expect(lost(before.instanceMetrics, await instanceMetrics(copy))).toEqual([]), 60);
        await copy.delete();
      }
    });
  });

  test('the metrics, the debug endpoint and the commands have every name and field', async () => {
    await Promise.all(Object.values(on).map((db) => db.shows({ Ready: 'True', Redundant: 'True' })));
    expect(before.outputs).toEqual(
      expect.arrayContaining(['howdah_cluster_state by pgcluster', 'api/clusters.clusters[].state: string']),
    );
    await eventually(async () => expect(lost(before.outputs, await outputsOf(WORKING_TREE))).toEqual([]), 40);
  });

  describe.concurrent('the old volumes', () => {
    test('on pods open with the new image, which goes on with the same archive', async () => {
      const db = on.pods;
      expect(await db.change({ image: process.env.HOWDAH_POSTGRES_IMAGE })).toHaveLength(3);
      await commit(db, 'new');
      await archived(db, repository);
      const query = `SELECT (${ROWS}) = 'old later new'`;
      expect(await db.operate({ type: 'Drill', restore: { backup: 'oldest' }, query })).toMatch(/^Succeeded/);
      expect(await asRole(db, 'etl', 'SELECT user')).toBe('etl');
    });

    test('on hosts are restored in place by the old image, and open with the new one', async () => {
      const db = on.hosts;
      const restore = { backupRef: backups.hosts, target: { endOfBackup: true } };
      expect(await db.restore(restore)).toMatch(/^Succeeded/);
      await db.ready();
      expect(await db.change({ image: process.env.HOWDAH_POSTGRES_IMAGE })).toHaveLength(4);
      expect([await rowsOf(db), await asRole(db, 'etl', 'SELECT user')]).toEqual(['old', 'etl']);
    });
  });
});
