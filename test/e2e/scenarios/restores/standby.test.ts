import { describe, expect } from 'vitest';
import { eventually } from '../../support/kube.ts';
import { commit, ROWS } from '../../support/rows.ts';
import { archived, backedUp, objectsUnder, protectedBy, repositoryIn } from '../../support/s3.ts';
import { sharing } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

const hba = ['hostssl replication follower all scram-sha-256', 'hostssl all all all scram-sha-256'];
const inTurn = sharing(async (sandbox) => {
  const { endpoint } = await sandbox.link();
  return backedUp(sandbox, { hba, parameters: { max_connections: 120 } }, { s3: { endpoint } });
});

describe('moving in', () => {
  inTurn('as a standby streams by password, and catches up from the archive', async ({ db, create, namespace }) => {
    const { repository } = db;
    await commit(db, 'a');
    await db.psql('db-1', "CREATE ROLE follower LOGIN REPLICATION PASSWORD 'it''s = \\ odd'");
    await putSecret(namespace, 'upstream', { username: 'follower', password: 'wrong' });
    const primary = { host: `db-rw.${namespace}.svc`, credentialsSecret: 'upstream', caSecret: 'db-role-app' };
    const near = await create({ instances: 1, standby: { enabled: true, repository, primary } }, 'near');
    await near.shows({
      Available: 'True',
      Ready: 'False',
      step: expect.stringMatching(/password authentication failed/),
    });
    await commit(db, 'b');
    await archived(db, repository);
    await eventually(async () => expect(await near.psql('near-1', ROWS)).toBe('a b'));

    await putSecret(namespace, 'upstream', { username: 'follower', password: "it's = \\ odd" });
    await near.shows({ Ready: 'True', standby: { streaming: true } });
    await commit(db, 'c');
    await eventually(async () => expect(await near.psql('near-1', ROWS)).toBe('a b c'));
    const receiver = await near.psql('near-1', 'SELECT pid FROM pg_stat_wal_receiver');
    await near.exec('near-1', ['bash', '-c', `kill -STOP ${receiver}`]);
    await commit(db, 'd');
    await eventually(async () => expect((await near.status()).standby.lagBytes).toBeGreaterThan(0));
    await near.exec('near-1', ['bash', '-c', `kill -CONT ${receiver}`]);

    const unborn = await create(
      { instances: 1, standby: { enabled: true, primary: { ...primary, credentialsSecret: 'absent' } } },
      'unborn',
    );
    await unborn.shows({ state: 'Failed', step: expect.stringMatching(/Secret absent does not exist/) });
    await expect(unborn.edit({ standby: { enabled: false } })).rejects.toThrow(/has no data yet cannot be promoted/);
    await Promise.all([near.delete(), unborn.delete()]);
  });

  // It ends the cluster, and so comes last.
  inTurn(
    'as a standby follows an archive, switches over, and is promoted when the region is lost',
    async ({ db, create, namespace, link }) => {
      const [theirs, ours] = [db.repository, await repositoryIn(namespace, 'ours')];
      await commit(db, 'a');
      await archived(db, theirs);
      const far = await create(
        { standby: { enabled: true, repository: theirs }, backup: { repositories: [ours] } },
        'far',
      );
      const { primary, replica } = await far.pair();
      const hasEverywhere = (rows) =>
        eventually(async () =>
          expect([await far.psql(primary, ROWS), await far.psql(replica, ROWS)]).toEqual([rows, rows]),
        );
      await hasEverywhere('a');
      await far.shows({ Available: 'True', Archiving: 'False', standby: { streaming: false, lagBytes: 0 } });
      expect(await far.operate({ type: 'Switchover' })).toBe(`Succeeded: ${replica} is the primary`);
      await commit(db, 'b');
      await archived(db, theirs);
      await hasEverywhere('a b');

      await db.delete();
      link.cut();
      const before = await objectsUnder(theirs.s3.path);
      await far.shows({ Ready: 'False', Available: 'True', step: expect.stringMatching(/unreachable/) });
      await far.edit({ standby: { enabled: false } });
      expect((await protectedBy(far)).standby).toBeUndefined();
      await commit(far, 'c');
      await far.shows({ Redundant: 'True' });
      await hasEverywhere('a b c');
      await archived(far, ours);
      expect(await far.operate({ type: 'Drill', query: `SELECT (${ROWS}) = 'a b c'` })).toMatch(/^Succeeded/);
      expect(await objectsUnder(theirs.s3.path)).toEqual(before);
    },
  );
});
