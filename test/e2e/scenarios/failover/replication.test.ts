import { expect } from 'vitest';
import { api, eventually, patch, remove, sleep } from '../../support/kube.ts';
import { sharing } from '../../support/sandbox.ts';

const LOCK = 'db.patroni-leader';
const ADMISSION = '/apis/admissionregistration.k8s.io/v1';

async function withLockReadOnly(namespace, work) {
  const rule = { apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['configmaps'] };
  const specs = {
    validatingadmissionpolicies: {
      matchConstraints: {
        resourceRules: [{ ...rule, resourceNames: [LOCK] }],
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      },
      validations: [{ expression: 'false' }],
    },
    validatingadmissionpolicybindings: { policyName: namespace, validationActions: ['Deny'] },
  };
  for (const [plural, spec] of Object.entries(specs))
    await api.json({ method: 'POST', path: `${ADMISSION}/${plural}`, body: { metadata: { name: namespace }, spec } });
  try {
    await eventually(() => expect(patch('ConfigMap', namespace, LOCK, {})).rejects.toThrow(/denied request/));
    await work();
  } finally {
    for (const plural of Object.keys(specs))
      await api.json({ method: 'DELETE', path: `${ADMISSION}/${plural}/${namespace}` });
  }
}

const inTurn = sharing(({ create }) => create());

inTurn(
  'a primary that can neither renew nor retake a lock that is still its own stays up',
  async ({ db, startWriter }) => {
    const { primary } = await db.pair();
    const writer = await startWriter(db);
    const server = () => db.psql(primary, 'SELECT pg_postmaster_start_time(), pg_is_in_recovery()');
    const before = await server();

    // Long enough for the lock to run out, after which Patroni tries to take it anew.
    await withLockReadOnly(db.namespace, () => sleep(32_000));

    expect(await server()).toBe(before);
    await db.shows({ Ready: 'True', primary });
    await writer.progresses();
    expect(await writer.lostRows()).toEqual([]);
  },
);

inTurn(
  'a new slot restarts nothing, and its consumer misses no change across a switchover and a failover',
  async ({ db, startWriter }) => {
    await db.edit({ replication: { slots: [{ name: 'cdc', database: 'nowhere' }] } });
    await db.shows({ step: expect.stringMatching(/slot cdc cannot be made: there is no database nowhere/) });
    const writer = await startWriter(db);
    const starts = async () =>
      Promise.all((await db.status()).instances.map(({ name }) => db.psql(name, 'SELECT pg_postmaster_start_time()')));
    const before = await starts();
    await db.change({ replication: { slots: [{ name: 'cdc', database: 'app', plugin: 'test_decoding' }] } });
    const first = writer.acknowledged.length + 1;
    const seen = new Set();
    const consume = async () => {
      const changes = await db.psql(
        (await db.ready()).primary,
        "SELECT data FROM pg_logical_slot_get_changes('cdc', NULL, NULL)",
      );
      for (const [, id] of changes.matchAll(/ledger: INSERT: id\[integer\]:(\d+)/g)) seen.add(Number(id));
    };

    // Nothing is consumed before the switchover, so the standby's slot must reach back as far as the primary's.
    await writer.progresses();
    expect(await starts()).toEqual(before);
    expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
    await consume();
    const { primary, replica } = await db.pair();
    await writer.progresses();
    await remove('Pod', db.namespace, `${primary}-0`);
    await db.shows({ primary: replica });
    await writer.progresses();
    await writer.stop();
    await consume();
    expect(new Set(writer.acknowledged.map(({ by }) => by)).size).toBeGreaterThanOrEqual(2);
    expect(writer.acknowledged.slice(first).filter(({ id }) => !seen.has(id))).toEqual([]);

    await db.change({ replication: { slots: null } });
    await eventually(async () =>
      expect(await db.psql(replica, "SELECT count(*) FROM pg_replication_slots WHERE slot_name = 'cdc'")).toBe('0'),
    );
  },
);

inTurn(
  'strict replication blocks a commit that no standby has, and the budget keeps the primary from eviction',
  async ({ db }) => {
    await db.change({ replication: { mode: 'strict' } });
    const { primary, replica } = await db.pair();
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: `${primary}-0` } };
    const path = `/api/v1/namespaces/${db.namespace}/pods/${primary}-0/eviction`;
    await expect(api.json({ method: 'POST', path, body: eviction })).rejects.toThrow(/disruption budget/);

    await db.query('CREATE TABLE t (n int)');
    const release = await db.holdBack(replica, primary);
    await db.shows({ Available: 'False', Redundant: 'False' });
    await expect(db.queryOnce('INSERT INTO t VALUES (1)', 'rw', { query_timeout: 3000 })).rejects.toThrow(/timeout/);
    await release();
    await db.ready();
    await db.query('INSERT INTO t VALUES (2)');
    await db.change({ replication: null });
  },
);

inTurn(
  'a primary serves on while the API server forbids it, and a deleted ServiceAccount is survived',
  async ({ db, startWriter }) => {
    const { primary } = await db.ready();
    const [writer, timeline] = [await startWriter(db), await db.timeline()];
    await db.annotate({ 'howdah.dev/pause': 'true' });
    await db.shows({ state: 'Paused' });
    await remove('RoleBinding', db.namespace, 'db.patroni');
    // Status goes by the lock, which Patroni can no longer renew.
    await db.shows({ Available: 'False' });
    await writer.progresses();
    await db.annotate({ 'howdah.dev/pause': null });
    await db.shows({ Ready: 'True', primary });
    expect(await db.timeline()).toBe(timeline);

    const steps = await db.watchSteps();
    await remove('ServiceAccount', db.namespace, 'db');
    await eventually(async () => expect(await steps()).toHaveLength(2));
    await db.ready();
    await writer.progresses();
    expect(await writer.lostRows()).toEqual([]);
  },
);
