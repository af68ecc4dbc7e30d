import { randomBytes } from 'node:crypto';
import { test as base } from 'vitest';
import { Database } from './database.ts';
import { describeFailure } from './describe-failure.ts';
import { HostedDatabase } from './hosted.ts';
import { api, list, patch, remove } from './kube.ts';
import { lock } from './locks.ts';
import { Operator, SHARD, SYSTEM } from './operator.ts';
import { collectionPath } from './product.ts';
import { RedisGroup } from './redis.ts';
import { s3Link } from './s3.ts';
import { Writer } from './writer.ts';

const CLUSTER_KINDS = ['PostgresCluster', 'RedisFailover'];

/** A namespace at the `restricted` Pod Security level, and whatever else its tests take and must give back. */
export class Sandbox {
  namespace = `test-${randomBytes(3).toString('hex')}`;
  /** Its own, once `installOperator` has run. */
  operator;
  #hosted = [];
  #held = [];
  #link;

  static async open() {
    const sandbox = new Sandbox();
    const metadata = { name: sandbox.namespace, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } };
    await api.json({ method: 'POST', path: '/api/v1/namespaces', body: { metadata } });
    return sandbox;
  }

  #withLabels(db) {
    return Object.assign(db, { labels: this.operator && { [SHARD]: this.namespace } });
  }

  create = (spec = {}, name = 'db', metadata = {}) =>
    this.#withLabels(new Database(this.namespace, name)).apply(spec, metadata);

  createRedis = (spec = {}, name = 'cache') => this.#withLabels(new RedisGroup(this.namespace, name)).apply(spec);

  createOn = async (runtime, slot, spec = {}, name = 'db', metadata = {}) => {
    if (runtime === 'pods') return this.create(spec, name, metadata);
    await this.useHosts();
    const db = this.#withLabels(new HostedDatabase(this.namespace, name, slot));
    this.#hosted.push(db);
    return db.apply(spec, metadata);
  };

  /** An operator for the clusters that are created from now on, which a test may stop or configure as it likes. */
  async installOperator(values) {
    this.operator = await Operator.secondFor(this.namespace);
    await this.operator.configure(values);
    return this.operator;
  }

  /** Waits until no other test has the spare node. */
  async takeSpareNode() {
    this.#held.push(await lock('spare-node', 'exclusive'));
  }

  /** Waits until no other test breaks a host. */
  async useHosts() {
    this.#held.push(await lock('hosts', 'shared'));
  }

  link() {
    this.#link ??= s3Link();
    return this.#link;
  }

  async describe() {
    await describeFailure(this.namespace, this.operator?.namespace ?? SYSTEM);
    if (this.#hosted[0]) console.log(await this.#hosted[0].describe());
  }

  /** The clusters' finalizers need an operator, so they go back to the one that stays. */
  async #removeOperator() {
    await this.operator.uninstall();
    await api.json({ method: 'DELETE', path: `/api/v1/namespaces/${this.operator.namespace}` });
    for (const kind of CLUSTER_KINDS) {
      for (const { metadata } of await list(kind, this.namespace)) {
        await patch(kind, this.namespace, metadata.name, { metadata: { labels: { [SHARD]: null } } });
        await remove(kind, this.namespace, metadata.name);
      }
    }
  }

  async close() {
    try {
      if (this.operator) await this.#removeOperator();
      for (const db of this.#hosted) await db.clear();
      // A namespace loses its pods first, which the operator and the StatefulSets would keep trying to bring back.
      for (const kind of CLUSTER_KINDS)
        await api.json({ method: 'DELETE', path: collectionPath(kind, this.namespace) });
      await api.json({ method: 'DELETE', path: `/api/v1/namespaces/${this.namespace}` });
    } finally {
      (await this.#link)?.close();
      for (const release of this.#held) release();
    }
  }
}

// oxlint-disable no-empty-pattern -- Vitest reads a fixture's dependencies from its pattern

const fromSandbox = {
  namespace: ({ sandbox }, use) => use(sandbox.namespace),
  create: ({ sandbox }, use) => use(sandbox.create),
  createRedis: ({ sandbox }, use) => use(sandbox.createRedis),
  createOn: ({ sandbox }, use) => use(sandbox.createOn),
  link: async ({ sandbox }, use) => use(await sandbox.link()),
  operator: async ({ sandbox }, use) => use(sandbox.operator ?? (await sandbox.installOperator())),
  startWriter: async ({}, use) => {
    const writers = [];
    await use(async (...args) => {
      writers.push(await Writer.start(...args));
      return writers.at(-1);
    });
    await Promise.all(writers.map((writer) => writer.stop()));
  },
};

/** Gives each test a sandbox of its own. */
export const test = base.extend({
  sandbox: async ({ task }, use) => {
    const sandbox = await Sandbox.open();
    await use(sandbox);
    if (task.result?.state === 'fail') await sandbox.describe().catch(console.log);
    await sandbox.close();
  },
  ...fromSandbox,
});

/**
 * A `test` whose tests take turns on the one cluster that `createIn(sandbox)` makes, as `db`. Each finds it ready, with
 * neither of the tables `rows` and `ledger`. Each must leave it fit for the next, and pass when it is run by itself.
 */
export function sharing(createIn) {
  const setUp = async ({}, use) => {
    const sandbox = await Sandbox.open();
    // A failure is thrown in each test, where the sandbox is described.
    const created = createIn(sandbox);
    await created.catch(() => undefined);
    await use(Object.assign(sandbox, { created }));
    await sandbox.close();
  };
  return base.extend({
    shared: [setUp, { scope: 'file' }],
    sandbox: async ({ shared, task }, use) => {
      await use(shared);
      if (task.result?.state === 'fail') await shared.describe().catch(console.log);
    },
    db: async ({ sandbox }, use) => {
      const db = await sandbox.created;
      await db.psql((await db.ready()).primary, 'DROP TABLE IF EXISTS rows, ledger');
      await use(db);
    },
    ...fromSandbox,
  });
}
