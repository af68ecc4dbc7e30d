import { isReady } from '../api/common/cluster-status.ts';
import { pauseOf } from '../api/common/pause.ts';
import { engineFor } from '../engines/engines.ts';
import { SWEEP_EVERY_MS, sweepRuns } from './run-sweeper.ts';
import { RunningCluster } from './running-cluster.ts';
import { isOurs, type Shared } from './shared.ts';
import { StartQueue } from './start-queue.ts';

const RESTART_AFTER_MS = 5000;
/** Changes to one cluster that come this close together are observed once. */
const COALESCE_MS = 40;
const HEARTBEATS_EVERY_MS = 1000;

/** Keeps one machine running for each cluster, for as long as this replica leads. */
export class Supervisor {
  readonly #shared: Shared;
  readonly #clusters = new Map<string, RunningCluster>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  /** When all are due they are queued, so that a change to one is not kept waiting behind a whole fleet. */
  readonly #startQueue = new StartQueue((key) => this.#reconcileQueued(key));
  readonly #stopping = new Set<Promise<void>>();
  #sweeper?: NodeJS.Timeout;
  #heartbeats?: NodeJS.Timeout;

  constructor(shared: Shared) {
    this.#shared = shared;
  }

  start(): void {
    if (this.#sweeper) return;
    const { cache } = this.#shared;
    cache.onChange = (key) => this.#schedule(key, COALESCE_MS);
    cache.onProgress = (key) => {
      if (this.#clusters.get(key)?.progressed()) this.#schedule(key, COALESCE_MS);
    };
    cache.onChangeOfAny = () => this.#queueAll();
    this.#queueAll();
    this.#heartbeats = setInterval(() => {
      const now = Date.now();
      for (const cluster of this.#clusters.values()) cluster.checkHeartbeats(now);
    }, HEARTBEATS_EVERY_MS);
    // Armed again only when a sweep has ended, so that none overlaps the next.
    const sweeper = setTimeout(
      () => void sweepRuns(this.#shared).then(() => this.#sweeper === sweeper && sweeper.refresh()),
      SWEEP_EVERY_MS,
    );
    this.#sweeper = sweeper;
  }

  async stop(): Promise<void> {
    this.#shared.cache.onChange = () => undefined;
    this.#shared.cache.onProgress = () => undefined;
    this.#shared.cache.onChangeOfAny = () => undefined;
    this.#startQueue.clear();
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
    clearInterval(this.#heartbeats);
    clearTimeout(this.#sweeper);
    this.#sweeper = undefined;
    this.#shared.fleet.clear();
    for (const key of this.#clusters.keys()) this.#drop(key);
    await Promise.all(this.#stopping);
  }

  /** Stops the machines of clusters that the cache no longer holds, and waits for their commands. */
  async dropLost(): Promise<void> {
    for (const key of this.#clusters.keys()) if (!this.#shared.cache.cluster(key)) this.#reconcileSafely(key);
    await Promise.all(this.#stopping);
  }

  running(): RunningCluster[] {
    return [...this.#clusters.values()];
  }

  #queueAll(): void {
    const keys = this.#shared.cache.clusterKeys();
    const urgent = keys.filter((key) => this.#mayNeedHelp(key));
    this.#startQueue.add(keys, urgent);
  }

  /** It has no machine yet, and is not known to be well. Its status may be from before its primary died. */
  #mayNeedHelp(key: string): boolean {
    const { cache, settings } = this.#shared;
    const resource = cache.cluster(key);
    if (!resource || !isOurs(settings, resource) || this.#clusters.has(key)) return false;
    if (pauseOf(resource.metadata.annotations ?? {}, Date.now())?.mode === 'hibernate') return false;
    // By the operator's clock, a lock that it has only just listed is always fresh.
    const lockEnd = engineFor(resource.kind).lockEnd?.(resource.metadata.name, cache.objectsOf(key), 'holder');
    return !isReady(resource.status) || (lockEnd ?? Infinity) <= Date.now();
  }

  async #reconcileQueued(key: string): Promise<void> {
    if (this.#timers.has(key)) return;
    this.#reconcileSafely(key);
    await this.#clusters.get(key)?.settled();
  }

  #schedule(key: string, afterMs: number): void {
    if (this.#timers.has(key)) return;
    const reconcile = (): void => {
      this.#timers.delete(key);
      this.#reconcileSafely(key);
    };
    this.#timers.set(key, setTimeout(reconcile, afterMs));
  }

  #reconcileSafely(key: string): void {
    try {
      this.#reconcile(key);
    } catch (error) {
      this.#crashed(key, error);
    }
  }

  #reconcile(key: string): void {
    const { cache, settings } = this.#shared;
    const found = cache.cluster(key);
    const resource = found && isOurs(settings, found) ? found : undefined;
    const running = this.#clusters.get(key);
    if (running && running.uid === resource?.metadata.uid) return running.changed();
    this.#drop(key);
    if (!resource) return this.#shared.fleet.forget(key);
    if (!cache.isCurrent(key)) return this.#shared.fleet.unreadable(key);
    const started = new RunningCluster(key, resource, this.#shared, (error) => this.#crashed(key, error));
    this.#clusters.set(key, started);
    started.start();
  }

  #crashed(key: string, error: unknown): void {
    this.#shared.log.error({ cluster: key, err: error }, 'The machine crashed, and will start again');
    this.#shared.metrics.crashes.inc();
    this.#shared.fleet.crashed(key);
    this.#drop(key);
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    this.#schedule(key, RESTART_AFTER_MS);
  }

  #drop(key: string): void {
    const running = this.#clusters.get(key);
    if (!running) return;
    this.#clusters.delete(key);
    const stopping = running.stop().finally(() => this.#stopping.delete(stopping));
    this.#stopping.add(stopping);
  }
}
