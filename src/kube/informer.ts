import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { type Kind, kinds, type LiveObject } from '../api/common/objects.ts';
import { messageOf } from '../lib/message.ts';
import { ApiError, collectionPath, type Connection, hasStatus } from './connection.ts';
import { internStrings } from './intern.ts';
import { ALL_SHARDS, common, NO_SHARDS, type Shards } from './shards.ts';
import { slim } from './slim.ts';

export interface Scope {
  kind: Kind;
  namespace?: string;
  labelSelector?: string;
}

export interface Listener {
  changed(before: LiveObject | undefined, after: LiveObject | undefined): void;
  currencyChanged(): void;
  /** Without it, every object is kept. */
  shardOf?(object: LiveObject): number;
}

interface Page {
  metadata: { resourceVersion: string; continue?: string };
  items: LiveObject[];
}

type WatchEvent =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: LiveObject }
  | { type: 'ERROR'; object: { code: number; message: string } };

const keyOf = ({ metadata }: LiveObject): string => `${metadata.namespace}/${metadata.name}`;
const versionOf = (object: LiveObject): bigint => BigInt(object.metadata.resourceVersion);

function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const pause = Math.min(250 * 2 ** failures, 5000) * (0.5 + Math.random() / 2);
  return sleep(pause, undefined, { signal }).catch(() => undefined);
}

/** Lists and watches one kind. The client's own informer does not page, and gives up or hangs on a broken connection. */
export class Informer {
  /** Whether the objects are those of now, and not of the last time the watch worked. */
  current = false;
  /** The changes that it tells now are those of a list. */
  isListing = false;
  readonly scope: Scope;
  readonly #objects = new Map<string, LiveObject>();
  readonly #connection: Connection;
  readonly #listener: Listener;
  readonly #watchSeconds: number;
  #version = 0n;
  #wanted = ALL_SHARDS;
  /** The shards that it has listed, and has kept up with since. */
  #listed = NO_SHARDS;
  /** Shards that are being listed beside the watch, and what the watch has removed meanwhile, which the list may still have. */
  #arriving?: { shards: Shards; removed: Map<string, bigint> };
  #wake = (): void => undefined;

  constructor(connection: Connection, scope: Scope, listener: Listener, watchSeconds = 45) {
    this.#connection = connection;
    this.scope = scope;
    this.#listener = listener;
    this.#watchSeconds = watchSeconds;
  }

  async run(signal: AbortSignal, log: Logger): Promise<void> {
    signal.addEventListener('abort', () => this.#wake());
    await Promise.all([this.#follow(signal, log), this.#listNewShards(signal, log)]);
  }

  /** Whether it has every object of the shard, as they are now. */
  covers(shard: number): boolean {
    return this.current && this.#listed.has(shard);
  }

  /** Forgets all others. Those that it lacks are listed while the watch goes on. */
  keepOnly(shards: Shards): void {
    this.#wanted = shards;
    this.#listed = common(this.#listed, shards);
    if (this.#arriving) this.#arriving.shards = common(this.#arriving.shards, shards);
    for (const [key, held] of this.#objects) if (!this.#isIn(shards, held)) this.#remove(key, versionOf(held));
    this.#wake();
  }

  #isIn(shards: Shards, object: LiveObject): boolean {
    return shards === ALL_SHARDS || shards.has(this.#listener.shardOf?.(object) ?? 0);
  }

  /** Takes in the answer to a write, so that the next decision sees it even if the watch is behind. */
  remember(object: LiveObject): void {
    if (versionOf(object) > this.#version) this.#put(object);
  }

  async #follow(signal: AbortSignal, log: Logger): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      try {
        // After any break: a resumed watch would not tell when it has caught up.
        if (!this.current) await this.#list(signal);
        await this.#watch(signal);
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        this.#markStale();
        // A kind whose CRD is not installed would fill the log.
        const isKnown = hasStatus(error, 410) || (hasStatus(error, 404) && failures > 0);
        if (!isKnown) log.warn({ ...this.scope, error: messageOf(error) }, 'the watch broke');
        await backOff(failures++, signal);
      }
    }
  }

  async #listNewShards(signal: AbortSignal, log: Logger): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      const shards = new Set([...this.#wanted].filter((shard) => !this.#listed.has(shard)));
      if (!this.current || shards.size === 0) {
        await new Promise<void>((resolve) => (this.#wake = resolve));
        continue;
      }
      const arriving = { shards, removed: new Map<string, bigint>() };
      this.#arriving = arriving;
      try {
        const { listed } = await this.#read(shards, signal);
        // Unless the watch has broken meanwhile.
        if (this.#arriving !== arriving) continue;
        const isKept = ([key, object]: [string, LiveObject]): boolean =>
          this.#isIn(arriving.shards, object) && versionOf(object) > (arriving.removed.get(key) ?? 0n);
        this.#take(new Map([...listed].filter(isKept)), new Set([...this.#listed, ...arriving.shards]));
        failures = 0;
      } catch (error) {
        if (!signal.aborted) log.warn({ ...this.scope, error: messageOf(error) }, 'could not list new shards');
        await backOff(failures++, signal);
      } finally {
        this.#arriving = undefined;
      }
    }
  }

  async #read(shards: Shards, signal: AbortSignal): Promise<{ listed: Map<string, LiveObject>; version: bigint }> {
    const { kind, namespace, labelSelector } = this.scope;
    const listed = new Map<string, LiveObject>();
    let page: Page | undefined;
    do {
      const query = { labelSelector, limit: '250', continue: page?.metadata.continue };
      page = await this.#connection.json<Page>({ path: collectionPath(kind, namespace), query, signal });
      for (const item of page.items) {
        const object = { ...item, kind, apiVersion: kinds[kind].apiVersion };
        if (this.#isIn(shards, object)) listed.set(keyOf(object), slim(object));
      }
    } while (page.metadata.continue);
    return { listed, version: BigInt(page.metadata.resourceVersion) };
  }

  #take(listed: Map<string, LiveObject>, shards: Shards): void {
    this.isListing = true;
    for (const object of listed.values()) this.#put(object);
    this.isListing = false;
    this.#listed = shards;
    this.current = true;
    this.#listener.currencyChanged();
  }

  async #list(signal: AbortSignal): Promise<void> {
    const shards = this.#wanted;
    const { listed, version } = await this.#read(shards, signal);
    // Versions only go back when etcd was restored, and then nothing that is held here is true.
    const rewound = version < this.#version;
    this.#version = version;
    for (const [key, held] of this.#objects)
      if (rewound || !listed.has(key)) this.#remove(key, rewound ? versionOf(held) : version);
    this.#take(listed, common(shards, this.#wanted));
    this.#wake();
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const { kind, namespace, labelSelector } = this.scope;
    const response = await this.#connection.open({
      path: collectionPath(kind, namespace),
      query: {
        labelSelector,
        watch: 'true',
        allowWatchBookmarks: 'true',
        resourceVersion: String(this.#version),
        timeoutSeconds: String(this.#watchSeconds),
      },
      // The server ends each watch on time. One that outlasts that has gone silent.
      deadlineMs: this.#watchSeconds * 1200 + 1000,
      signal,
    });
    try {
      for await (const line of createInterface({ input: response })) this.#handle(JSON.parse(line) as WatchEvent);
      if (!response.complete) throw new Error('the connection was reset');
    } finally {
      response.destroy();
    }
  }

  #handle(event: WatchEvent): void {
    if (event.type === 'ERROR') throw new ApiError(event.object.code, event.object.message);
    this.#version = versionOf(event.object);
    if (event.type === 'DELETED') this.#remove(keyOf(event.object), this.#version);
    else if (event.type !== 'BOOKMARK') this.#put(event.object);
  }

  #put(object: LiveObject): void {
    const held = this.#objects.get(keyOf(object));
    if (held && versionOf(held) >= versionOf(object)) return;
    if (!this.#isIn(this.#wanted, object)) return this.#remove(keyOf(object), versionOf(object));
    const kept = slim(object);
    if (!held) internStrings(kept);
    this.#objects.set(keyOf(object), kept);
    this.#listener.changed(held, kept);
  }

  /** A late delete leaves a newer object of the same name alone. */
  #remove(key: string, asOf: bigint): void {
    this.#arriving?.removed.set(key, asOf);
    const held = this.#objects.get(key);
    if (!held || versionOf(held) > asOf) return;
    this.#objects.delete(key);
    this.#listener.changed(held, undefined);
  }

  #markStale(): void {
    this.#arriving = undefined;
    if (!this.current) return;
    this.current = false;
    this.#listener.currencyChanged();
  }
}
