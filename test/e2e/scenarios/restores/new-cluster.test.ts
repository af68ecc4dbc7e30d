import { describe, expect } from 'vitest';
import { Database } from '../../support/database.ts';
import { sleep } from '../../support/kube.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { archived, backedUp, objectsUnder, readObject, removeObject, writeObject } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

/** Edits of the source take effect while there is no data, so one cluster can fail in several ways. */
async function failsWith(copy, source, message) {
  await copy.apply({ instances: 1, source });
  await copy.shows({ state: 'Failed', Stalled: 'True', step: expect.stringMatching(message) });
}

describe.concurrent('a restore', () => {
  test('gives the committed rows of each kind of backup and target', async ({ create, namespace }) => {
    const { db, repository } = await backedUp(create, namespace);
    const sql = (statement) => db.psql('db-1', statement);
    await commit(db, 'full');
    const full = await db.backUp();
    await sql("SELECT pg_create_restore_point('it''s a \\ point')");
    await commit(db, 'diff');
    const differential = await db.backUp({ type: 'differential' });
    await commit(db, 'incr');
    const incremental = await db.backUp({ type: 'incremental' });
    await sql(`CREATE ROLE "odd ""one" PASSWORD 'x'; CREATE DATABASE "a=b 'c" OWNER "odd ""one"`);
    const logical = await db.backUp({ type: 'logical' });
    await commit(db, 'time');
    // A whole second with no commit in it, so that it can be written with or without a fraction.
    const second = Math.ceil(Date.now() / 1000) * 1000 + 1000;
    await sleep(second + 1000 - Date.now());
    const xid = await sql("INSERT INTO rows (name) VALUES ('xid') RETURNING pg_current_xact_id()");
    const lsn = await sql('SELECT pg_current_wal_lsn()');
    await commit(db, 'last');
    const quiet = await sql('SELECT clock_timestamp()');
    await sleep(50);
    await archived(db, repository);

    const iso = (offset) => new Date(second + offset).toISOString().slice(0, 19);
    const times = [
      `${iso(0)}Z`,
      `${iso(19_800_000)}+05:30`,
      `${iso(-3_600_000).replace('T', ' ')}-01`,
      `${iso(0)}.250001Z`,
    ];
    const endOfBackup = { endOfBackup: true };
    const cases = [
      [{ backup: full.id, target: endOfBackup }, 'full'],
      [{ backup: differential.id, target: endOfBackup }, 'full diff'],
      [{ repository: undefined, backupRef: incremental.name, target: endOfBackup }, 'full diff incr'],
      [{ backup: 'oldest' }, 'full diff incr time xid last'],
      [{ target: { name: "it's a \\ point" } }, 'full'],
      [{ target: { xid: Number(xid) } }, 'full diff incr time xid'],
      [{ target: { xid, exclusive: true, timeline: 'current' } }, 'full diff incr time'],
      [{ target: { lsn } }, 'full diff incr time xid'],
      [{ target: { time: quiet } }, 'full diff incr time xid last'],
      ...times.map((time) => [{ target: { time } }, 'full diff incr time']),
    ].map(([restore, rows]) => [{ restore: { repository, ...restore } }, rows]);
    cases.push([{ import: { repository, backup: logical.id } }, 'full diff incr']);

    const restoreEach = async (lane) => {
      for (const [index, [source, rows]] of cases.entries()) {
        if (index % 2 !== lane) continue;
        const copy = await create({ instances: 1, source, deletionPolicy: { volumes: 'Delete' } }, `copy${index}`);
        await copy.ready(120);
        expect(await rowsOf(copy), JSON.stringify(source)).toBe(rows);
        if (source.import) {
          const odd = "SELECT datname, datdba::regrole FROM pg_database WHERE datname ~ '='";
          expect(await copy.psql(`copy${index}-1`, odd)).toBe(`a=b 'c|"odd ""one"`);
        }
        await copy.delete();
      }
    };
    await Promise.all([0, 1].map(restoreEach));
    await expect(create({ source: { restore: { repository, target: { time: iso(0) } } } }, 'zoneless')).rejects.toThrow(
      /must be a time with a zone/,
    );
  });

  test('into a new cluster names what is wrong, touches no archive, and goes on once that is mended', async ({
    create,
    namespace,
  }) => {
    const { db, repository } = await backedUp(create, namespace);
    await commit(db, 'kept');
    await archived(db, repository);
    await db.delete();
    const before = await objectsUnder(repository.s3.path);
    const copy = new Database(namespace, 'copy');
    const at = (s3, more) => ({
      restore: { repository: { ...repository, ...more, s3: { ...repository.s3, ...s3 } }, ifEmpty: 'initialize' },
    });
    await putSecret(namespace, 'wrong', { AWS_ACCESS_KEY_ID: 'howdah', AWS_SECRET_ACCESS_KEY: 'no', passphrase: 'no' });

    await failsWith(copy, at({ credentialsSecret: 'wrong' }), /refuses the secret key/);
    await failsWith(copy, at({ bucket: 'nowhere' }), /bucket does not exist/);
    await failsWith(copy, at({ caSecret: undefined }), /certificate is not trusted.*caSecret/);
    await failsWith(copy, at({}, { encryptionSecret: 'wrong' }), /cannot be decrypted/);
    await failsWith(copy, at({ credentialsSecret: 'absent' }), /Secret absent does not exist/);
    await failsWith(copy, at({}, { encryptionSecret: undefined }), /cannot be decrypted/);
    await failsWith(
      copy,
      { restore: { repository: at({ path: `${namespace}/empty` }).restore.repository } },
      /holds no backup/,
    );
    await failsWith(copy, { restore: { repository, backup: '20200101-000000F' } }, /has no backup 20200101-000000F/);
    await failsWith(
      copy,
      { restore: { repository, target: { time: '2020-01-01T00:00:00Z' } } },
      /before the end of the backup/,
    );
    await failsWith(
      copy,
      { restore: { repository, target: { time: '2099-01-01T00:00:00Z' } } },
      /not found.*The archive ends at/,
    );
    await failsWith(copy, { restore: { backupRef: 'none' } }, /PostgresBackup none does not exist/);

    await failsWith(copy, at({}, { encryptionSecret: 'late' }), /Secret late does not exist/);
    const passphrase = Buffer.from((await db.get('Secret', 'backup-key')).data.passphrase, 'base64');
    await putSecret(namespace, 'late', { passphrase: `${passphrase.toString()}\r\n` });
    await copy.ready();
    expect(await rowsOf(copy)).toBe('kept');
    expect(await objectsUnder(repository.s3.path)).toEqual(before);
  });

  test('in a drill writes nothing, and fails on a query, a damaged backup, missing WAL or a corrupt index', async ({
    create,
    namespace,
  }) => {
    const { db, repository } = await backedUp(create, namespace, { parameters: { archive_timeout: 0 } });
    const drill = (more) => db.operate({ type: 'Drill', ...more });
    await commit(db, 'a');
    await archived(db, repository);
    const lost = JSON.parse(await readObject(`${repository.s3.path}/howdah.progress`)).wal;
    await commit(db, 'b');
    await archived(db, repository);
    const before = await objectsUnder(repository.s3.path);
    expect(await drill({ query: 'SELECT count(*) = 3 FROM rows' })).toBe('Failed: The query answered false');
    expect(await drill({ query: 'SELECT max(n) > 0 FROM rows WHERE false' })).toBe('Failed: The query answered null');
    expect(await drill({ query: 'TABLE rows', database: 'postgres' })).toMatch(
      /^Failed: The query failed: relation "rows"/,
    );
    expect(await objectsUnder(repository.s3.path)).toEqual(before);

    const names = Object.keys(before);
    await removeObject(names.find((name) => name.includes(`${lost}-`)));
    expect(await drill()).toMatch(/^Failed: The WAL after \w+ is missing or damaged/);
    const bundle = names.find((name) => name.includes('/bundle/'));
    await writeObject(bundle, (await readObject(bundle)).fill(7, 2000, 9000));
    expect(await drill({ restore: { target: { endOfBackup: true } } })).toMatch(/^Failed: Repository /);
    await db.warned(/Drill op-\w+: Repository/);

    // An index that no longer agrees with its table, as after a change of collation.
    await db.psql(
      'db-1',
      `CREATE FUNCTION key(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN n; END'; CREATE INDEX ON rows (key(n));
       CREATE OR REPLACE FUNCTION key(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN -n; END'`,
    );
    await db.backUp();
    expect(await drill()).toMatch(/^Failed: .*pg_amcheck found damage/);
    expect([await db.volumes(), await db.children('Pod')].map(({ length }) => length)).toEqual([1, 1]);
  });
});
