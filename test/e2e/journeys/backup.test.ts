import { describe, expect } from 'vitest';
import { manifestOf, SMALL } from '../support/database.ts';
import { attempt, forwardVisualizer } from '../support/howdah.ts';
import { eventually, list } from '../support/kube.ts';
import { leaveOnHost, OLD_HOST } from '../support/old-host.ts';
import { commit, ROWS, rowsOf } from '../support/rows.ts';
import { archived, objectsUnder, protectedBy, repositoryIn } from '../support/s3.ts';
import { test } from '../support/sandbox.ts';
import { borrowSecrets, secretTexts } from '../support/secrets.ts';

describe('backups', () => {
  test('are turned on with no restart, drilled, and bring a dropped table back in place', async ({
    create,
    namespace,
    onTestFinished,
  }) => {
    const howdah = (args, input) => attempt(['-n', namespace, ...args], { input });
    const repository = await repositoryIn(namespace);
    const db = await create();
    await db.shows({ Ready: 'True', Archiving: 'False' });
    await commit(db, 'first');
    const pods = await db.incarnations();

    const spec = { backup: { repositories: [repository] } };
    const planned = await howdah(
      ['plan', '-f', '-'],
      JSON.stringify(manifestOf('db', namespace, { ...SMALL, ...spec })),
    );
    expect(planned.stdout).toMatch(/Archive WAL to s3.howdah.test\/backups\/.*take a full backup[^]*will not notice/);
    await db.apply(spec);
    const { dataID, repositories } = await protectedBy(db);
    expect(await db.incarnations()).toEqual(pods);
    expect(repositories[0]).toMatchObject({
      lastArchivedWAL: expect.stringMatching(/^[0-9A-F]{24}$/),
      recoverableFrom: expect.any(String),
      backups: [{ type: 'full', walFrom: expect.any(String), shape: { version: 17, instances: 2, ...SMALL } }],
    });

    await commit(db, 'second');
    expect(await howdah(['backup', 'db', '--type', 'incremental'])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Succeeded: Took the incremental backup \S+I/),
    });
    await eventually(async () =>
      expect((await howdah(['backups', 'db'])).stdout).toMatch(/can restore from[^]* full [^]* incremental /),
    );
    expect(
      JSON.parse((await howdah(['backups', 'db', '--all', '-o', 'json'])).stdout).repositories[0].backups,
    ).toHaveLength(2);

    const address = await forwardVisualizer(onTestFinished);
    const visualized = async () => (await fetch(`${address}api/clusters/${namespace}/db`)).text();
    expect(await visualized()).toContain('Taking the incremental backup');

    const drill = await howdah(['drill', 'db', '--query', `SELECT (${ROWS}) = 'first second'`]);
    expect(drill).toMatchObject({ code: 0, stdout: expect.stringMatching(/pg_amcheck and the query passed/) });
    expect((await db.status()).lastDrill).toMatchObject({ phase: 'Succeeded', durationSeconds: expect.any(Number) });
    expect(await db.incarnations()).toEqual(pods);
    expect(await db.volumes()).toHaveLength(2);

    await commit(db, 'third');
    const [{ time }] = await db.query('SELECT clock_timestamp()::text AS time');
    await commit(db, 'too-late');
    await db.query('DROP TABLE rows');
    expect((await howdah(['restore', 'db', '--time', time])).stderr).toMatch(/Later commits are lost.*--yes/);
    const restored = await howdah(['restore', 'db', '--time', time, '--yes']);
    expect(restored, restored.stderr).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Succeeded: Restored the backup/),
    });
    expect(await rowsOf(db)).toBe('first second third');
    const { primary, replica } = await db.pair();
    expect(await db.psql(replica, ROWS)).toBe('first second third');
    expect(await db.volumes()).toEqual(['db-1.2 local 512Mi', 'db-2.2 local 512Mi']);
    expect((await db.events()).map(({ reason }) => reason)).toContain('Restoring');
    const shown = await visualized();
    expect(shown).toContain('lifecycle.Restoring.swappingVolumes');
    for (const [name, key] of [
      ['s3', 'AWS_SECRET_ACCESS_KEY'],
      ['backup-key', 'passphrase'],
    ])
      expect(shown).not.toContain((await secretTexts(namespace, name))[key]);

    // As a GitOps tool would make it again.
    await commit(db, 'after');
    expect(await db.operate({ type: 'Restore', dataID, restore: { target: { time } } })).toMatch(
      /^Failed: Refused: its dataID/,
    );
    expect(await protectedBy(db)).toMatchObject({ primary });
    expect(await rowsOf(db)).toBe('first second third after');

    const file = {
      ...manifestOf('op', namespace, { cluster: 'db', type: 'Restore', dataID }),
      kind: 'PostgresOperation',
    };
    expect(await howdah(['plan', '-f', '-'], JSON.stringify(file))).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/Refused: Its dataID/),
    });
    file.spec.dataID = (await db.status()).dataID;
    expect((await howdah(['plan', '-f', '-'], JSON.stringify(file))).stdout).toMatch(
      /Restore the latest backup[^]*Stop every instance[^]*Clients will notice/,
    );

    await db.edit({ deletionPolicy: { backups: 'Delete', volumes: 'Delete' } });
    await db.delete();
    await eventually(async () => expect(await db.volumes()).toEqual([]));
    expect(await objectsUnder(repository.s3.path)).toEqual({});
    expect(await list('PostgresBackup', namespace)).toHaveLength(3);
  });

  test('and dumps, a host and a standby each give a new cluster its rows', async ({ create, namespace }) => {
    const repository = await repositoryIn(namespace);
    const db = await create({ instances: 1, backup: { repositories: [repository] } });
    await protectedBy(db);
    await commit(db, 'one');
    await archived(db, repository);
    const from = async (name, spec) => {
      const copy = await create({ instances: 1, ...spec }, name);
      await copy.ready();
      return copy;
    };
    const rowsFrom = async (name, source) => {
      const copy = await from(name, { source });
      const rows = await rowsOf(copy);
      await copy.delete();
      return rows;
    };

    await borrowSecrets(namespace, 'old-host');
    const { there } = await leaveOnHost(db, 'db-1', "it's $old");
    const copies = await Promise.all([
      rowsFrom('restored', { restore: { repository } }),
      rowsFrom('imported', { import: { connectionSecret: 'db-role-app', databases: ['app'] } }),
      rowsFrom('copied', { ssh: { host: OLD_HOST, credentialsSecret: 'old-host', path: there } }),
    ]);
    expect(copies).toEqual(['one', 'one', 'one']);

    const primary = { host: `db-rw.${namespace}.svc`, credentialsSecret: 'db.tls' };
    const standby = await from('standby', { standby: { enabled: true, primary } });
    await commit(db, 'two');
    await eventually(async () => expect(await standby.psql('standby-1', ROWS)).toBe('one two'));
    await standby.shows({ Available: 'True', standby: { streaming: true, lagBytes: 0 } });
    await expect(standby.edit({ standby: null })).rejects.toThrow(/set standby.enabled to false/);
    await standby.edit({ standby: { enabled: false } });
    await standby.ready();
    await commit(standby, 'own');
    expect(await rowsOf(standby)).toBe('one two own');
    await expect(standby.edit({ standby: { enabled: true } })).rejects.toThrow(
      /make a new cluster with this standby block/,
    );
  });
});
