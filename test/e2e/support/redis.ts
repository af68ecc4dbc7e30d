import { Redis } from 'ioredis';
import { expect, onTestFinished } from 'vitest';
import { Cluster } from './cluster.ts';
import { apply, eventually, sleep } from './kube.ts';
import { REDIS } from './product.ts';
import { secretTexts } from './secrets.ts';

const TINY = { requests: { cpu: '1m', memory: '32Mi' } };
export const ON_VOLUMES = { storage: { size: '256Mi' } };

export const withRedisEnv = (value) => ({
  podTemplate: { spec: { containers: [{ name: 'redis', env: [{ name: 'EDIT', value }] }] } },
});

/** Writes one key after another, and notes which were acknowledged. */
class KeyWriter {
  acknowledged = [];
  errors = 0;
  #isStopped = false;
  #prefix = Math.random().toString(36).slice(2);

  /** With `replicas`, a write counts only once WAIT has confirmed it on that many. */
  constructor(group, client, replicas) {
    this.group = group;
    this.replicas = replicas;
    this.ended = this.#write(client);
  }

  async #write(client) {
    for (let count = 0; count < 100_000 && !this.#isStopped; count++) {
      const key = `${this.#prefix}:${count}`;
      await Promise.all([client.set(key, 1), this.replicas && client.wait(this.replicas, 500)]).then(
        ([, confirmed]) => confirmed === this.replicas && this.acknowledged.push({ key, at: Date.now() }),
        () => this.errors++,
      );
      await sleep(20);
    }
  }

  async progresses() {
    const before = this.acknowledged.length;
    await eventually(() => expect(this.acknowledged.length).toBeGreaterThan(before + 3));
  }

  longestGap() {
    return Math.max(...this.acknowledged.map(({ at }, index, all) => at - (all[index - 1]?.at ?? at))) / 1000;
  }

  /** Of those that were acknowledged before that time. */
  async lostKeys(before = Infinity) {
    const keys = this.acknowledged.flatMap(({ key, at }) => (at < before ? key : []));
    const client = await this.group.connect();
    const values = await client.mget(keys).finally(() => client.disconnect());
    return keys.filter((_, index) => !values[index]);
  }

  stop() {
    this.#isStopped = true;
    return this.ended;
  }
}

/** A RedisFailover, as its user sees it. */
export class RedisGroup extends Cluster {
  engine = REDIS;

  async apply(spec) {
    const metadata = { name: this.name, namespace: this.namespace, labels: this.labels };
    const small = { resources: TINY, ...spec, sentinels: { resources: TINY, ...spec.sentinels } };
    await apply({ apiVersion: 'howdah.dev/v1alpha1', kind: REDIS.kind, metadata, spec: small });
    return this;
  }

  secret(user = 'app') {
    return secretTexts(this.namespace, `${this.name}-user-${user}`);
  }

  /** As the administrator, by a bare redis-cli in the container of a server or a Sentinel. */
  cli(instance, ...words) {
    return this.exec(instance, ['redis-cli', ...words.map(String)]);
  }

  async sentinelEpochs() {
    const { masterName } = await this.secret();
    const said = [1, 2, 3].map((index) => this.cli(`${this.name}-sentinel-${index}`, 'SENTINEL', 'MASTER', masterName));
    return (await Promise.all(said)).map((fields) => Number(/config-epoch\s+(\d+)/.exec(fields)[1]));
  }

  /** Sends a signal to the server itself. */
  signal(instance, name) {
    return this.exec(instance, ['bash', '-c', `kill -${name} $(grep -lx redis-server /proc/*/comm | cut -d/ -f3)`]);
  }

  /** A client that knows only what the published Secret says. It never sends a command twice. */
  async connect({ throughSentinel = false, user, ...more } = {}) {
    const {
      username,
      password,
      host,
      port,
      sentinelHost,
      sentinelPort,
      sentinelPassword,
      masterName,
      'ca.crt': ca,
    } = await this.secret(user);
    const sentinels = [{ host: sentinelHost, port: Number(sentinelPort) }];
    const where = throughSentinel
      ? { sentinels, sentinelPassword, name: masterName, sentinelCommandTimeout: 1000 }
      : { host, port: Number(port) };
    const patience = {
      connectTimeout: 1000,
      socketTimeout: 3000,
      retryStrategy: () => 100,
      maxRetriesPerRequest: null,
    };
    const client = new Redis({
      username,
      password,
      ...where,
      ...(ca && { tls: { ca }, sentinelTLS: { ca }, enableTLSForSentinelMode: true }),
      ...patience,
      autoResendUnfulfilledCommands: false,
      commandTimeout: 2500,
      ...more,
    });
    onTestFinished(() => client.disconnect());
    return client.on('error', () => undefined);
  }

  async startWriter({ replicas, ...options } = {}) {
    const writer = new KeyWriter(this, await this.connect(options), replicas);
    onTestFinished(() => writer.stop());
    await writer.progresses();
    return writer;
  }

  async backUp(spec = {}) {
    const name = await this.request(spec, 'RedisBackup');
    return { name, ...(await this.outcome(name, 'RedisBackup')) };
  }

  /** Waits until another server is the master, and the group is whole again. */
  failsOverFrom(former) {
    return eventually(async () => {
      const status = await this.status();
      expect([status.Ready, status.primary === former], status.step).toEqual(['True', false]);
      return status;
    });
  }
}
