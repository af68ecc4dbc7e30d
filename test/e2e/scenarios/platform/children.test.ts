import { expect } from 'vitest';
import { hurryRollover } from '../../support/certificates.ts';
import { eventually, patch, remove } from '../../support/kube.ts';
import { CHILD_KINDS } from '../../support/product.ts';
import { sharing } from '../../support/sandbox.ts';

const everyChild = async (db) => (await Promise.all(CHILD_KINDS.map((kind) => db.children(kind)))).flat();

const tracking = {
  labels: { 'app.kubernetes.io/instance': 'gitops' },
  annotations: { 'argocd.argoproj.io/tracking-id': 'gitops' },
};
const inheritedMetadata = { labels: { team: 'shop' }, annotations: { note: 'a: "b"\n$(c)' } };
const serviceAccount = { annotations: { 'example.org/role': 'reader' } };
const inTurn = sharing(({ create }) => create({ inheritedMetadata, serviceAccount }, 'db', tracking));

inTurn("children get inheritedMetadata and none of the cluster's own, and spec is never written", async ({ db }) => {
  const children = await everyChild(db);
  expect(children.length).toBeGreaterThan(15);
  for (const { metadata } of children) {
    expect(metadata).toMatchObject(inheritedMetadata);
    expect(JSON.stringify(metadata)).not.toContain('gitops');
  }
  expect((await db.get('ServiceAccount', 'db')).metadata.annotations['example.org/role']).toBe('reader');
  expect((await db.resource()).metadata.generation).toBe(1);

  const pods = await db.incarnations();
  await db.edit({ inheritedMetadata: { labels: { team: null, tier: 'gold' }, annotations: null } });
  await db.ready();
  for (const { metadata } of await everyChild(db)) {
    expect([metadata.labels.team, metadata.labels.tier, metadata.annotations.note]).toEqual([
      undefined,
      'gold',
      undefined,
    ]);
  }
  expect(await db.incarnations()).toEqual(pods);
});

inTurn('logins and replication converge when a Secret is edited or deleted', async ({ db, startWriter }) => {
  const password = `a'b"c\\d $e :f@/ Ⅸ\u00ADé`;
  await patch('Secret', db.namespace, 'db-role-app', { stringData: { password } });
  await eventually(async () => expect((await db.secret()).uri).toContain(encodeURIComponent(password)));
  const { uri } = await db.secret();
  await eventually(async () => expect(await db.psql('db-1', 'SELECT current_user', uri)).toBe('app'));

  await remove('Secret', db.namespace, 'db-role-app');
  await eventually(async () => expect((await db.secret()).password).toMatch(/^[0-9a-f]{48}$/));
  await db.query('SELECT 1');

  const [pods, oldCA] = [await db.incarnations(), (await db.secret())['ca.crt']];
  await remove('Secret', db.namespace, 'db.ca');
  await eventually(async () => expect((await db.secret())['ca.crt']).not.toBe(oldCA));
  // Only once the old CA has gone from ca.crt do these prove that the new one is served.
  await hurryRollover(db);
  await Promise.all([db.query('SELECT 1'), db.query('SELECT 1', 'ro')]);
  const { primary } = await db.ready();
  await db.psql(primary, 'SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_replication');
  await eventually(async () =>
    expect(await db.psql(primary, 'SELECT state FROM pg_stat_replication')).toBe('streaming'),
  );
  expect(await (await startWriter(db)).lostRows()).toEqual([]);
  expect(await db.incarnations()).toEqual(pods);
});
