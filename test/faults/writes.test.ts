import { expect } from 'vitest';
import { Database, withEnv } from '../e2e/support/database.ts';
import { eventually } from '../e2e/support/kube.ts';
import { CHILD_KINDS } from '../e2e/support/product.ts';
import { commit, rowsOf } from '../e2e/support/rows.ts';
import { objectsUnder, protectedBy, repositoryIn } from '../e2e/support/s3.ts';
import { test } from '../e2e/support/sandbox.ts';
import { upgraded } from '../e2e/support/versions.ts';
import { MortalOperator } from './mortal-operator.ts';

const PATIENCE = 900;

/** Each gives what a user would be told. */
const JOBS = {
  create: async (db, repository) => {
    await db.apply(
      { backup: { repositories: [repository] }, deletionPolicy: { volumes: 'Delete', backups: 'Delete' } },
      { labels: { 'howdah-test': db.name } },
    );
    await protectedBy(db, PATIENCE);
    await commit(db, 'kept');
  },
  'rolling update': async (db) => {
    await db.change(withEnv('yes'), PATIENCE);
    return Promise.all(['1', '2'].map((ordinal) => db.exec(`${db.name}-${ordinal}`, ['printenv', 'EDIT'])));
  },
  switchover: (db) => db.operate({ type: 'Switchover' }),
  resize: async (db) => {
    await db.change({ storage: { size: '768Mi' } }, PATIENCE);
  },
  rebuild: (db) => db.operate({ type: 'Rebuild', instance: `${db.name}-2` }),
  restore: async (db) => {
    const [{ time }] = await db.query('SELECT clock_timestamp()::text AS time');
    await commit(db, 'undone');
    return (await db.restore({ target: { time } })).split(':')[0];
  },
  upgrade: async (db) => {
    await db.edit({ version: 18 });
    return (await upgraded(db, 18, PATIENCE)).beforeUpgrade.volumes;
  },
  revert: async (db) => {
    const outcome = await db.operate({
      type: 'RevertUpgrade',
      dataID: (await db.status()).dataID,
      acceptDataLoss: true,
    });
    await db.change({ version: 17 }, PATIENCE);
    return outcome;
  },
  delete: async (db, repository) => {
    await db.delete();
    return objectsUnder(repository.s3.path);
  },
};

const CHOSEN = process.env.FAULTS_ONLY_UPGRADE ? ['upgrade', 'revert'] : Object.keys(JOBS);

/** All that the job has left, in terms that do not differ by chance. */
async function outcomeOf(db) {
  const children = async () =>
    (
      await Promise.all(
        CHILD_KINDS.map(async (kind) => (await db.children(kind)).map(({ metadata }) => `${kind} ${metadata.name}`)),
      )
    ).flat();
  if (!(await db.resource())) return { children: await children() };
  const { primary, readyInstances, switchover, restore } = await protectedBy(db, PATIENCE);
  const [timeline, volumes, rows] = [await db.timeline(), await db.volumes(), await rowsOf(db)];
  return { primary, readyInstances, switchover, restore, timeline, volumes, rows, children: await children() };
}

test('killed after each of its writes, the operator ends every job as an undisturbed one does', async ({
  namespace,
}) => {
  const [calm, mortal] = await Promise.all(['calm', 'mortal'].map((name) => MortalOperator.start(namespace, name)));
  try {
    const runs = [];
    for (const name of ['calm', 'mortal']) {
      runs.push({ db: new Database(namespace, name), repository: await repositoryIn(namespace, name) });
    }
    const textOf = (db, value) => JSON.stringify(value ?? null, null, 1).replaceAll(db.name, 'db');
    for (const [name, job] of Object.entries(JOBS)) {
      mortal.mortal = CHOSEN.includes(name);
      if (!mortal.mortal && name !== 'create') continue;
      mortal.deaths = [];
      const [expected, told] = await Promise.all(
        runs.map(async ({ db, repository }) => textOf(db, await job(db, repository))),
      );
      expect(told, name).toBe(expected);
      await eventually(async () => {
        const [undisturbed, disturbed] = await Promise.all(runs.map(async ({ db }) => textOf(db, await outcomeOf(db))));
        expect(disturbed, name).toBe(undisturbed);
      }, 120);
      if (!mortal.mortal) continue;
      expect(mortal.deaths.length, name).toBeGreaterThan(2);
      console.log(`${new Date().toISOString()} ${name}: killed after each of ${mortal.deaths.length} writes`);
    }
  } finally {
    await Promise.all([calm.stop(), mortal.stop()]);
  }
});
