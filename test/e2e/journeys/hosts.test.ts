import { describe, expect } from 'vitest';
import { attempt, planAndApply } from '../support/howdah.ts';
import { eventually, run, throughout } from '../support/kube.ts';
import { commit, ROWS, rowsOf } from '../support/rows.ts';
import { objectsUnder, protectedBy, repositoryIn } from '../support/s3.ts';
import { test } from '../support/sandbox.ts';

const PAUSE = 'howdah.dev/pause';

// The other journeys do the same on pods.
describe.concurrent('a cluster on hosts', () => {
  test('is created and changed, as planned', async ({ createOn, namespace, startWriter }) => {
    const db = await createOn('hosts', 1, { instances: 3 });
    const { primary, instances } = await db.shows({ Ready: 'True', Redundant: 'True', readyInstances: '3/3' });
    expect(instances.map((each) => Object.keys(each))).toEqual(Array(3).fill(expect.arrayContaining(['host'])));
    expect(await db.query('SELECT pg_is_in_recovery() AS replica', 'ro')).toEqual([{ replica: true }]);
    expect(await run('psql', [(await db.secret()).uri, '-XAtc', 'SELECT system_user'])).toBe('scram-sha-256:app');
    expect(await attempt(['-n', namespace, 'psql', 'db', '--', '-At'], { input: 'SELECT user' })).toMatchObject({
      code: 0,
      stdout: 'postgres\n',
    });
    const [writer, before] = [await startWriter(db), await db.incarnations()];

    const hba = ['hostssl app all all scram-sha-256'];
    expect(await planAndApply(db, { parameters: { work_mem: '9MB' }, hba, roles: [{ name: 'etl' }] })).toEqual([]);
    expect(await db.query('SHOW work_mem', 'ro')).toEqual([{ work_mem: '9MB' }]);
    await expect(db.queryOnce('SELECT 1', 'rw', { database: 'postgres' })).rejects.toThrow(/no pg_hba.conf entry/);
    expect(await db.incarnations()).toEqual(before);

    const replicas = Object.keys(before).filter((name) => name !== primary);
    expect(await planAndApply(db, { resources: { limits: { memory: '512Mi' } } })).toEqual([
      ...replicas.map((name) => `Restart ${name}`),
      `Switchover ${primary}`,
      `Restart ${primary}`,
    ]);
    expect(await db.query('SHOW shared_buffers')).toEqual([{ shared_buffers: '128MB' }]);
    expect(await db.operate({ type: 'Rebuild', instance: primary })).toBe(`Succeeded: Rebuilt ${primary}`);
    expect(await db.operate({ type: 'Switchover', instance: primary })).toBe(`Succeeded: ${primary} is the primary`);
    await writer.progresses();
    await eventually(async () => expect(await db.volumes()).toHaveLength(3));
    expect(await writer.lostRows()).toEqual([]);
  });

  test('is paused in each way, backed up, drilled and restored', async ({ createOn, namespace }) => {
    const repository = await repositoryIn(namespace);
    const db = await createOn('hosts', 2, { backup: { repositories: [repository] } });
    await protectedBy(db);
    const { primary, replica } = await db.pair();
    await commit(db, 'first');

    await db.annotate({ [PAUSE]: 'reconcile' });
    await db.edit({ parameters: { work_mem: '7MB' } });
    await db.shows({ state: 'Paused', step: expect.stringMatching(/Held back: the edit of parameters/) });
    await db.annotate({ [PAUSE]: 'maintenance' });
    await db.shows({ step: expect.stringMatching(/^Paused for maintenance/) });
    // A paused Patroni that finds a replica running, and then cannot read its settings, still restarts it.
    await eventually(async () => {
      await db.exec(replica, ['pg_ctl', 'stop']);
      await throughout(7, () => expect(db.psql(replica, 'SELECT 1')).rejects.toThrow(/No such file/));
    }, 120);
    await db.annotate({ [PAUSE]: 'hibernate' });
    await db.shows({ step: expect.stringMatching(/^Hibernating/), Available: 'False' });
    expect(await db.incarnations()).toEqual({});
    await db.annotate({ [PAUSE]: null });
    expect(await db.ready()).toMatchObject({ primary });
    expect(await db.query('SHOW work_mem')).toEqual([{ work_mem: '7MB' }]);

    await commit(db, 'second');
    await db.backUp({ type: 'incremental' });
    const listed = await attempt(['-n', namespace, 'backups', 'db', '--all']);
    expect(listed.stdout, listed.stderr).toMatch(/ full [^]* incremental /);
    expect(await db.operate({ type: 'Drill', query: `SELECT (${ROWS}) = 'first second'` })).toMatch(/^Succeeded/);
    const [{ time }] = await db.query('SELECT clock_timestamp()::text AS time');
    await commit(db, 'too-late');
    expect(await db.restore({ target: { time } })).toMatch(/^Succeeded/);
    expect(await rowsOf(db)).toBe('first second');
    expect(await db.psql((await db.pair()).replica, ROWS)).toBe('first second');
    await eventually(async () => expect(await db.volumes()).toHaveLength(2));

    await db.edit({ deletionPolicy: { backups: 'Delete', volumes: 'Delete' } });
    await db.delete();
    await eventually(async () => expect(await db.volumes()).toEqual([]));
    expect(await objectsUnder(repository.s3.path)).toEqual({});
  });
});
