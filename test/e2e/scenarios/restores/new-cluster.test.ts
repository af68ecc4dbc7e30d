import { describe, expect } from 'vitest';
import { Database } from '../../support/database.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { archived, backedUp, objectsUnder } from '../../support/s3.ts';
import { sharing } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

/** Edits of the source take effect while there is no data, so one cluster can fail in several ways. */
async function failsWith(copy, source, message) {
  await copy.apply({ instances: 1, source });
  await copy.shows({ state: 'Failed', Stalled: 'True', step: expect.stringMatching(message) });
}

const inTurn = sharing((sandbox) => backedUp(sandbox, { parameters: { archive_timeout: 0 } }));

// test/image has each kind of backup and target, and each way in which a restore or a drill can fail.
describe('a restore', () => {
  inTurn('finds a backup by its PostgresBackup, and a dump by its ID', async ({ db, create }) => {
    const { repository } = db;
    await commit(db, 'backed-up');
    const { name } = await db.backUp({ type: 'incremental' });
    await commit(db, 'dumped');
    const { id } = await db.backUp({ type: 'logical' });
    await commit(db, 'last');
    await archived(db, repository);
    const cases = [
      ['restored', { restore: { backupRef: name, target: { endOfBackup: true } } }, 'backed-up'],
      ['imported', { import: { repository, backup: id } }, 'backed-up dumped'],
    ];
    for (const [name, source, rows] of cases) {
      const copy = await create({ instances: 1, source }, name);
      await copy.ready();
      expect(await rowsOf(copy)).toBe(rows);
      await copy.delete();
    }
    const target = { time: '2030-01-01T00:00:00' };
    await expect(create({ source: { restore: { repository, target } } }, 'zoneless')).rejects.toThrow(
      /must be a time with a zone/,
    );
  });

  inTurn('in a drill that fails says why, writes nothing and leaves nothing', async ({ db }) => {
    await commit(db, 'a');
    await archived(db, db.repository);
    const before = await objectsUnder(db.repository.s3.path);
    const drill = { type: 'Drill', query: 'TABLE rows', database: 'postgres' };
    expect(await db.operate(drill)).toMatch(/^Failed: In the database \w+, the query failed: relation "rows"/);
    await db.warned(/Drill op-\w+: .*the query failed/);
    expect(await objectsUnder(db.repository.s3.path)).toEqual(before);
    expect([await db.volumes(), await db.children('Pod')].map(({ length }) => length)).toEqual([1, 1]);
  });

  // It ends the cluster, and so comes last.
  inTurn(
    'into a new cluster names what is wrong, touches no archive, and goes on once that is mended',
    async ({ db, namespace }) => {
      const { repository } = db;
      await commit(db, 'kept');
      await archived(db, repository);
      await db.delete();
      const before = await objectsUnder(repository.s3.path);
      const copy = new Database(namespace, 'copy');
      const at = (s3, more) => ({
        restore: { repository: { ...repository, ...more, s3: { ...repository.s3, ...s3 } }, ifEmpty: 'initialize' },
      });
      await putSecret(namespace, 'wrong', { AWS_ACCESS_KEY_ID: 'howdah', AWS_SECRET_ACCESS_KEY: 'no' });

      await failsWith(copy, at({ credentialsSecret: 'wrong' }), /refuses the secret key/);
      await failsWith(copy, at({ credentialsSecret: 'absent' }), /Secret absent does not exist/);
      await failsWith(copy, { restore: { backupRef: 'none' } }, /PostgresBackup none does not exist/);

      await failsWith(copy, at({}, { encryptionSecret: 'late' }), /Secret late does not exist/);
      const passphrase = Buffer.from((await db.get('Secret', 'backup-key')).data.passphrase, 'base64');
      await putSecret(namespace, 'late', { passphrase: `${passphrase.toString()}\r\n` });
      await copy.ready();
      expect(await rowsOf(copy)).toBe('kept');
      expect(await objectsUnder(repository.s3.path)).toEqual(before);
    },
  );
});
