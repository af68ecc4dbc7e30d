import { hasRecord } from './model/data.ts';
import { SECOND } from './model/time.ts';

const API_VERSION = 'howdah.dev/v1alpha1';
const MOST_ATTEMPTS = 8;
/** Leaves the operator time to recover by itself. */
const PATIENCE_MS = 30 * SECOND;

export const WITH_BACKUPS = {
  backup: {
    repositories: [
      {
        name: 'main',
        s3: { endpoint: 'https://s3.example.com', bucket: 'backups', credentialsSecret: 's3' },
        encryptionSecret: 'backup-key',
      },
    ],
  },
};

const SECRETS = {
  old: { host: 'old.example.com', username: 'mover', password: 'the-password-of-the-source' },
  s3: { AWS_ACCESS_KEY_ID: 'access-key', AWS_SECRET_ACCESS_KEY: 'the-key-to-the-bucket' },
  'backup-key': { passphrase: 'the-passphrase-of-the-backups' },
};

/** What a person does with kubectl, and waits for. It also keeps what they asked for, which invariants go by. */
export class User {
  /** Instances that have a reason to restart once. */
  mayRestart = new Set();
  /** The time that the last restore was to go back to. */
  restoreTarget;
  isReverting = false;
  #simulation;
  #world;
  #runs = 0;

  constructor(simulation) {
    this.#simulation = simulation;
    this.#world = simulation.world;
    for (const [name, texts] of Object.entries(SECRETS)) {
      const data = Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, btoa(text)]));
      this.#world.api.create({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, data });
    }
  }

  get status() {
    return this.#world.cluster?.status ?? {};
  }

  condition(type) {
    return this.status.conditions?.find((each) => each.type === type);
  }

  create(given = {}) {
    const spec = { instances: 3, storage: { size: '1Gi' }, ...given };
    this.#say(`creates the cluster: ${JSON.stringify(spec)}`);
    const metadata = { name: this.#world.name };
    this.#world.api.create({ apiVersion: API_VERSION, kind: 'PostgresCluster', metadata, spec, status: {} });
  }

  /** `restarts` says that the edit is a reason to restart each instance. */
  edit(spec, { restarts = false } = {}) {
    this.#say(`edits the spec: ${JSON.stringify(spec)}`);
    this.#world.api.patch('PostgresCluster', this.#world.name, { spec });
    if (restarts) for (const instance of this.#world.instances()) this.mayRestart.add(instance);
  }

  pause(mode, until) {
    this.#say(mode ? `pauses the cluster: ${mode}` : 'ends the pause');
    const annotations = { 'howdah.dev/pause': mode, 'howdah.dev/pause-until': until };
    this.#world.api.patch('PostgresCluster', this.#world.name, { metadata: { annotations } });
  }

  delete(kind, name) {
    this.#say(`deletes ${kind} ${name}`);
    this.#world.api.delete(kind, name);
  }

  /** Makes a PostgresOperation or a PostgresBackup, and gives a function that reads its status. */
  request(spec, kind = 'PostgresOperation', metadata = { name: `run-${++this.#runs}` }) {
    const { api, name: cluster } = this.#world;
    this.#say(`creates the ${kind} ${metadata.name}: ${JSON.stringify(spec)}`);
    api.create({ apiVersion: API_VERSION, kind, metadata, spec: { cluster, ...spec }, status: {} });
    return () => api.get(kind, metadata.name).status;
  }

  /** Runs a PostgresOperation until it has succeeded, and gives its spec. `choose` picks the instance for each attempt. */
  operate(given, choose) {
    const { type, restore } = given;
    if (type === 'Restore') this.restoreTarget = Date.parse(restore?.target?.time ?? '');
    if (type === 'RestartImport') this.restoreTarget = 0;
    this.isReverting = type === 'RevertUpgrade';
    return this.#run('PostgresOperation', () => {
      const instance = choose?.();
      const restarted = instance ? [instance] : this.#world.instances();
      if (type === 'Restart' || type === 'Rebuild') for (const each of restarted) this.mayRestart.add(each);
      return { ...given, instance, dataID: this.status.dataID };
    });
  }

  /** A fault can make it go back to the old version, and an edit then has it tried again. */
  async upgrade(version) {
    const generation = () => this.#world.cluster.metadata.generation;
    for (let attempt = 1; this.status.version !== version || this.status.upgrade; attempt++) {
      if (attempt > 1 && !this.#simulation.isFaulty) throw new Error(this.status.failedUpgrade.message);
      this.edit({ version, upgrade: { keepOldFor: `${attempt}d` } });
      const hasEnded = ({ version: found, upgrade, failedUpgrade }) =>
        !upgrade && (found === version || failedUpgrade?.generation === generation());
      const isAdvised = ({ state, step }) =>
        (state === 'Failed' || /is empty/.test(step)) && step.includes('RevertUpgrade');
      const isOver = () => hasEnded(this.status) || (this.#simulation.isFaulty && isAdvised(this.status));
      await this.#simulation.until('the upgrade has ended', isOver, 15 * 60 * SECOND);
      if (hasEnded(this.status)) continue;
      // Going back from empty volumes is advised as if it cost nothing, so no row is forgiven.
      const isEmpty = /is empty/.test(this.status.step);
      const last = this.#world.client.acknowledged.at(-1);
      const isOnOldVersion = ({ data }) => hasRecord(data, last) && data.version < version;
      if (isEmpty && last && ![...this.#world.volumes.values()].some(isOnOldVersion))
        throw new Error(`Going back would lose row ${last.row}: ${this.status.step}`);
      await this.operate({ type: 'RevertUpgrade', acceptDataLoss: true });
      this.edit({ version: this.status.version });
      await this.ready();
    }
    await this.ready();
  }

  backUp() {
    return this.#run('PostgresBackup', () => ({ type: 'full' }));
  }

  /**
   * Until status says Ready, and it is true: every member works, and the primary in status has just taken a commit.
   * With a repository, there must be a backup too.
   */
  async ready() {
    let adviceSince;
    await this.#simulation.until('the cluster is ready', () => {
      adviceSince = this.#mustChoosePrimary() ? (adviceSince ?? Date.now()) : undefined;
      return this.#isReady() || Date.now() - adviceSince > PATIENCE_MS;
    });
    if (this.#isReady()) return;
    const [best] = this.#world
      .members()
      .filter(({ data }) => data)
      .sort((a, b) => b.data.timeline - a.data.timeline || b.data.wal.length - a.data.wal.length);
    await this.operate({ type: 'Failover', acceptDataLoss: true }, () => best.container.instance);
    await this.ready();
  }

  #isReady() {
    const world = this.#world;
    const { status, observedGeneration } = this.condition('Ready') ?? {};
    return (
      status === 'True' &&
      observedGeneration === world.cluster.metadata.generation &&
      (!world.cluster.spec.backup || this.status.lastBackupAt) &&
      world.instances().every((instance) => world.working(instance)) &&
      world.working(this.status.primary)?.isPrimary &&
      world.client.acknowledged.at(-1)?.at > Date.now() - SECOND
    );
  }

  /** The primary and Patroni's records were both lost during a clone, or just after a promotion. Only a person knows that. */
  #mustChoosePrimary() {
    const advice = /(has no data|nothing shows that the cluster served it).*Failover/;
    return this.#simulation.isFaulty && advice.test(this.status.step);
  }

  /** Faults can make it fail. It is then asked for again. */
  async #run(kind, specOf) {
    for (let attempt = 1; ; attempt++) {
      const spec = specOf();
      const statusOf = this.request(spec, kind);
      await this.#simulation.until(`the ${kind} has ended`, () => statusOf().finishedAt);
      const { phase, message } = statusOf();
      if (phase === 'Succeeded') return spec;
      if (!this.#simulation.isFaulty || attempt === MOST_ATTEMPTS) throw new Error(`The ${kind} failed: ${message}`);
      if (/only just restarted/.test(message)) await this.#simulation.wait(15);
      await this.#simulation.until('no fault lasts', () => !this.#world.isTroubled);
      await this.ready();
    }
  }

  #say(what) {
    this.#simulation.trace('user', what);
  }
}
