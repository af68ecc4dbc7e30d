import type { Live, LiveObject } from '../../api/common/objects.ts';
import { type HostAddress, hostsToReach } from '../../api/postgres/admitted-hosts.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import type { AdmittedHost } from '../../api/postgres/cluster-status.ts';
import { containerName, ETCD, type HostedCluster, isHosted } from '../../api/postgres/host-names.ts';
import { names } from '../../api/postgres/names.ts';
import type { Client } from '../../kube/client.ts';
import { ApiError } from '../../kube/connection.ts';
import { digest } from '../../lib/digest.ts';
import type { Executor, Terminal } from '../../lib/executor.ts';
import { MiB } from '../../lib/quantity.ts';
import { SECOND, timestamp } from '../../lib/time.ts';
import type { EtcdState, HostsView } from '../../observe/postgres/host-report.ts';
import type { RuntimeReport } from '../../observe/postgres/observe.ts';
import type { Runtime } from '../runtime.ts';
import type { HostConnection } from './connection.ts';
import { readEtcd } from './etcd.ts';
import { HostClient } from './host-client.ts';
import { objectsOn } from './objects.ts';
import { guarded } from './scripts.ts';
import type { SSHLogin } from './ssh.ts';
import { storeAnnotations, storeKeyOf } from './store.ts';
import { HostWatcher } from './watcher.ts';

/** How often hosts are read while something changes, and for how long after that. */
const BUSY_MS = SECOND;
const BUSY_FOR_MS = 15 * SECOND;
const IDLE_MS = 4 * SECOND;
/** Less than Patroni's lock lasts, so that an old reading is never taken for a lock that has expired. */
const ETCD_FRESH_MS = 15 * SECOND;

/** One cluster's hosts. */
export class HostRuntime implements Runtime {
  #cluster: HostedCluster;
  readonly #readLogin: (host: HostAddress) => Promise<SSHLogin>;
  readonly #onChange?: () => void;
  readonly #watchers = new Map<string, HostWatcher>();
  /** For each pod, what Kubernetes would have noted. */
  #times = new Map<string, { createdAt: string; ready?: string; since: string }>();
  #places = new Map<string, string>();
  #etcd?: EtcdState;
  readonly #startedAt = Date.now();
  #lockSeenAt = Date.now();
  #shape = '';
  #changedAt = Date.now();

  /** With no `onChange` it only reads them when it is asked to. */
  constructor(cluster: HostedCluster, readLogin: (host: HostAddress) => Promise<SSHLogin>, onChange?: () => void) {
    this.#cluster = cluster;
    this.#readLogin = readLogin;
    this.#onChange = onChange;
  }

  get cluster(): HostedCluster {
    return this.#cluster;
  }

  get etcd(): EtcdState | undefined {
    return this.#etcd && Date.now() - this.#etcd.at < ETCD_FRESH_MS ? this.#etcd : undefined;
  }

  report(cluster: Cluster, cached: LiveObject[], now: number): RuntimeReport {
    if (isHosted(cluster)) this.#follow(cluster);
    const { etcd } = this;
    const placed = (this.#cluster.status.hosts ?? []).flatMap((host) =>
      this.#objectsOn(host, now).map((object) => ({ object, address: host.address })),
    );
    this.#places = new Map(placed.map(({ object, address }) => [`${object.kind}/${object.metadata.name}`, address]));
    const hosts: HostsView = {
      reports: [...this.#watchers.values()].map(({ report }) => report),
      etcd,
      etcdLostAt: etcd ? undefined : (this.#etcd?.at ?? this.#startedAt),
    };
    const found = this.#timed(
      placed.map(({ object }) => object),
      now,
    );
    // A restarted operator says nothing until it has tried each host, and etcd.
    const isKnown = [...this.#watchers.values()].every(({ facts, problem }) => facts ?? problem);
    const pending = now - this.#startedAt < ETCD_FRESH_MS && (!isKnown || (!etcd && !!cluster.status.dataID));
    return { objects: [...cached.map((object) => this.withStore(object)), ...found], hosts, pending };
  }

  client(kube: Client): HostClient {
    return new HostClient(this, kube);
  }

  executor(signal: AbortSignal): Executor {
    return async (instance, command, stdin) =>
      this.#connectionOf(instance).run([...this.#inContainer(instance), ...command], stdin, signal);
  }

  async log(instance: string, lines: number, signal: AbortSignal, withTimes = false): Promise<string> {
    const container = containerName(this.#cluster, names.pod(instance));
    const both = `docker logs --timestamps=${withTimes} --tail ${lines} "$0" 2>&1 | tail -c ${MiB}`;
    return this.#connectionOf(instance).run(['sh', '-c', both, container], '', signal);
  }

  attach(instance: string, command: string[], terminal: Terminal): Promise<number> {
    const exec = this.#inContainer(instance, ...(terminal.isTerminal ? ['--tty'] : []));
    return this.#connectionOf(instance).attach([...exec, ...command], terminal);
  }

  stop(): void {
    for (const watcher of this.#watchers.values()) watcher.stop();
  }

  /** A ConfigMap of Patroni's store, with what etcd holds for it. */
  withStore<T extends LiveObject>(object: T): T {
    const key = storeKeyOf(this.#cluster, { kind: object.kind, name: object.metadata.name });
    if (!key) return object;
    const annotations = { ...object.metadata.annotations, ...storeAnnotations(key, this.etcd, this.#lockSeenAt) };
    return { ...object, metadata: { ...object.metadata, annotations } };
  }

  #inContainer(instance: string, ...options: string[]): string[] {
    return ['docker', 'exec', '--interactive', ...options, containerName(this.#cluster, names.pod(instance))];
  }

  #connectionOf(instance: string): HostConnection {
    const address = this.placeOf('Pod', names.pod(instance));
    if (!address) throw new Error(`${instance} has no container`);
    return this.watcher(address).connection;
  }

  placeOf(kind: string, name: string): string | undefined {
    return this.#places.get(`${kind}/${name}`);
  }

  watcher(address?: string): HostWatcher {
    const watcher = this.#watchers.get(address ?? '');
    if (!watcher) throw new Error(address ? `${address} is no host of this cluster` : 'it is on no host');
    return watcher;
  }

  /** Runs a script in the host's `dataPath`, and reads the host again, so that the next decision sees what it did. */
  async change(
    address: string | undefined,
    lines: string,
    signal: AbortSignal,
    { isOurs } = { isOurs: true },
  ): Promise<string> {
    const watcher = this.watcher(address);
    if (watcher.problem) throw new Error(watcher.problem.message);
    // Upkeep may be a moment ahead of the actor that claims it.
    if (isOurs && watcher.facts?.entries.length === 0) throw new ApiError(409, `${address} has yet to be set up`);
    this.#changedAt = Date.now();
    try {
      return await watcher.connection.script(isOurs ? guarded(this.#cluster, lines) : lines, signal);
    } finally {
      await watcher.refresh();
    }
  }

  /** Does it on a host whose etcd has just answered, and reads etcd again. */
  async onEtcd(work: (connection: HostConnection) => Promise<unknown>): Promise<void> {
    const { via } = this.etcd ?? {};
    if (!via) throw new Error('etcd does not answer');
    const watcher = this.watcher(via);
    await work(watcher.connection);
    await this.#readEtcd(watcher);
  }

  async refresh(): Promise<void> {
    this.#follow(this.#cluster);
    await Promise.all([...this.#watchers.values()].map((watcher) => watcher.refresh()));
    this.report(this.#cluster, [], Date.now());
  }

  #follow(cluster: HostedCluster): void {
    this.#cluster = cluster;
    const wanted = hostsToReach(cluster);
    for (const [address, watcher] of this.#watchers) {
      if (wanted.some((host) => host.address === address)) continue;
      watcher.stop();
      this.#watchers.delete(address);
    }
    for (const host of wanted) {
      const watcher = this.#watchers.get(host.address) ?? this.#watch(host);
      watcher.host = host;
    }
  }

  #watch(host: HostAddress): HostWatcher {
    const watcher = new HostWatcher(host, {
      dataPath: this.#cluster.spec.hosts.dataPath,
      readLogin: this.#readLogin,
      pauseMs: () => (Date.now() - this.#changedAt < BUSY_FOR_MS ? BUSY_MS : IDLE_MS),
      onRefresh: (which) => this.#onRefresh(which),
    });
    this.#watchers.set(host.address, watcher);
    if (this.#onChange) void watcher.watch();
    return watcher;
  }

  async #onRefresh(watcher: HostWatcher): Promise<void> {
    const { facts, address } = watcher.report;
    const runsEtcd = facts?.containers.some(
      ({ name, state, clusterUID }) => name === ETCD && state === 'running' && clusterUID === this.#cluster.uid,
    );
    // One host is asked for as long as it answers.
    const isDue = !this.#etcd || this.#etcd.via === address || Date.now() - this.#etcd.at > IDLE_MS + 2 * SECOND;
    if (runsEtcd && isDue && !facts?.dockerProblem) await this.#readEtcd(watcher).catch(() => undefined);
    const { keys = {}, members } = this.etcd ?? {};
    const states = Object.entries(keys).map(
      ([key, value]) => key !== 'status' && value.replace(/"xlog_location":\d+/, ''),
    );
    const containers = [...this.#watchers.values()].map(({ facts: each }) => each?.containers);
    const shape = digest([states, members, containers]);
    if (shape !== this.#shape) [this.#shape, this.#changedAt] = [shape, Date.now()];
    this.#onChange?.();
  }

  async #readEtcd({ connection, host }: HostWatcher): Promise<void> {
    const read = await readEtcd(this.#cluster, connection, host.address);
    if (read.at >= (this.#etcd?.at ?? 0)) this.#etcd = read;
    if (read.keys.leader) this.#lockSeenAt = read.at;
  }

  #objectsOn(host: AdmittedHost, now: number): LiveObject[] {
    const { facts, problem } = this.#watchers.get(host.address) ?? {};
    const { name, namespace } = this.#cluster;
    const isReadable = facts?.owner
      ? facts.owner.name === name && facts.owner.namespace === namespace
      : !facts?.entries.includes('volumes') && !facts?.containers.length;
    const silence =
      problem?.message ??
      (facts?.dockerProblem && `Docker fails on ${host.address}`) ??
      (facts && isReadable ? undefined : `${host.address} has yet to be set up`);
    return objectsOn({
      cluster: this.#cluster,
      host,
      facts: isReadable ? facts : undefined,
      silence,
      etcd: this.etcd,
      now,
    });
  }

  #timed(objects: LiveObject[], now: number): LiveObject[] {
    const before = this.#times;
    this.#times = new Map();
    return objects.map((object) => {
      if (object.kind !== 'Pod') return object;
      const { metadata, status } = object as Live<'Pod'>;
      const [condition] = status?.conditions ?? [];
      const last = before.get(metadata.uid);
      const createdAt = metadata.creationTimestamp ?? last?.createdAt ?? timestamp(now);
      const since = last && last.ready === condition?.status ? last.since : timestamp(now);
      this.#times.set(metadata.uid, { createdAt, ready: condition?.status, since });
      return {
        ...object,
        metadata: { ...metadata, creationTimestamp: createdAt },
        status: { ...status, conditions: [{ ...condition, lastTransitionTime: since }] },
      };
    });
  }
}
