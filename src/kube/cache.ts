import type { Logger } from 'pino';
import { type CommonResource, type EngineNames, uniqueNameOf } from '../api/common/cluster.ts';
import { CHILD_KINDS, type Live, type LiveObject } from '../api/common/objects.ts';
import { isRun } from '../api/common/run.ts';
import { canonical } from '../lib/digest.ts';
import type { Platform } from '../observe/common/observation.ts';
import { isProgress, isRenewal, withRenewalTime } from '../observe/postgres/heartbeats.ts';
import type { Connection } from './connection.ts';
import { Informer, type Scope } from './informer.ts';
import { type Shards, shardOf } from './shards.ts';

/** `namespace/name` of the cluster that an object belongs to, with its engine's suffix. */
export function clusterKeyOf(object: LiveObject, engine: EngineNames): string | undefined {
  const { kind, metadata } = object;
  const own = isRun(object) ? object.spec.cluster : metadata.labels?.[engine.label];
  // No cluster's name has a dot, so one that somebody wrote must not pass for a suffix.
  const name = kind === engine.kind ? metadata.name : own?.replaceAll('.', '_');
  return name === undefined ? undefined : `${metadata.namespace}/${uniqueNameOf({ name, engine })}`;
}

export function namesForKey(clusterKey: string, engines: EngineNames[]): EngineNames {
  const suffix = /\.[^/]*$/.exec(clusterKey)?.[0] ?? '';
  return engines.find((each) => each.suffix === suffix) ?? (engines[0] as EngineNames);
}

const withoutVersion = (object?: LiveObject): string =>
  canonical({ ...object, metadata: { ...object?.metadata, resourceVersion: undefined } });

interface Watch {
  informer: Informer;
  /** Those of the platform have none. */
  engine?: EngineNames;
}

/** The one watch cache that all clusters share, indexed by cluster. */
export class Cache {
  /** Told which cluster changed, never how. */
  onChange: (clusterKey: string) => void = () => undefined;
  /** Told in its place when a member has only moved on in the WAL, as those of a busy database do all day. */
  onProgress: (clusterKey: string) => void = () => undefined;
  /** Any may have: a watch broke or was listed again, or a node or a storage class changed. */
  onChangeOfAny: () => void = () => undefined;
  readonly platform = {
    storageClasses: new Map<string, Live<'StorageClass'>>(),
    nodes: new Map<string, Live<'Node'>>(),
    persistentVolumes: new Map<string, Live<'PersistentVolume'>>(),
  } satisfies Platform;
  readonly #engines: EngineNames[];
  readonly #watches: Watch[];
  readonly #byCluster = new Map<string, Map<string, LiveObject>>();

  constructor(connection: Connection, namespaces: string[], engines: EngineNames[]) {
    const watch = (scope: Scope, engine?: EngineNames): Watch => {
      const informer: Informer = new Informer(connection, scope, {
        changed: (before, after) => this.#index(engine, before, after, !informer.isListing),
        shardOf: engine && ((object) => shardOf(clusterKeyOf(object, engine) ?? '')),
        currencyChanged: () => this.onChangeOfAny(),
      });
      return { informer, engine };
    };
    const watchesIn = (namespace: string | undefined, engine: EngineNames): Watch[] => [
      ...[engine.kind, ...engine.runKinds].map((kind) => watch({ kind, namespace }, engine)),
      ...CHILD_KINDS.map((kind) => watch({ kind, namespace, labelSelector: engine.label }, engine)),
    ];
    this.#engines = engines;
    this.#watches = [
      ...(['StorageClass', 'Node', 'PersistentVolume'] as const).map((kind) => watch({ kind })),
      ...(namespaces.length > 0 ? namespaces : [undefined]).flatMap((namespace) =>
        engines.flatMap((engine) => watchesIn(namespace, engine)),
      ),
    ];
  }

  async run(signal: AbortSignal, log: Logger): Promise<void> {
    await Promise.all(this.#watches.map(({ informer }) => informer.run(signal, log)));
  }

  /** Holds the clusters of these shards, and no others. */
  keepOnly(shards: Shards): void {
    for (const { informer, engine } of this.#watches) if (engine) informer.keepOnly(shards);
  }

  /** Whether every watch works that the engine's clusters in the namespace depend on. Another's CRDs may be missing. */
  isWatching(namespace: string, of: EngineNames): boolean {
    return this.#informersFor(namespace, of).every(({ current }) => current);
  }

  /** Whether all that the cluster has is known, as it is now. */
  isCurrent(clusterKey: string): boolean {
    const [[namespace = ''], shard] = [clusterKey.split('/'), shardOf(clusterKey)];
    return this.#informersFor(namespace, namesForKey(clusterKey, this.#engines)).every((each) => each.covers(shard));
  }

  #informersFor(namespace: string, of: EngineNames): Informer[] {
    return this.#watches
      .filter(({ informer: { scope }, engine = of }) => engine === of && (scope.namespace ?? namespace) === namespace)
      .map(({ informer }) => informer);
  }

  remember(object: LiveObject): void {
    const { kind, metadata } = object;
    this.#watches
      .find(
        ({ informer: { scope }, engine }) =>
          scope.kind === kind &&
          (scope.namespace ?? metadata.namespace) === metadata.namespace &&
          engine &&
          clusterKeyOf(object, engine),
      )
      ?.informer.remember(object);
  }

  clusterKeys(): string[] {
    return [...this.#byCluster.keys()];
  }

  objectsOf(clusterKey: string): LiveObject[] {
    return [...(this.#byCluster.get(clusterKey)?.values() ?? [])];
  }

  cluster(clusterKey: string): CommonResource | undefined {
    const [name] = clusterKey.split('/')[1]?.split('.') ?? [];
    return this.#byCluster.get(clusterKey)?.get(`${namesForKey(clusterKey, this.#engines).kind}/${name}`);
  }

  /** What a list brings is not told one by one, since all clusters are told straight after. */
  #index(
    engine: EngineNames | undefined,
    before: LiveObject | undefined,
    after: LiveObject | undefined,
    isWatched: boolean,
  ): void {
    const object = after ?? before;
    if (!object) return;
    const { kind, metadata } = object;
    // Only a cluster with a change ahead of it reads PersistentVolumes, and that is observed every few seconds anyway.
    if (!engine) return this.#keepPlatform(object, before, after, isWatched && kind !== 'PersistentVolume');
    const id = `${kind}/${metadata.name}`;
    const [from, to] = [before && clusterKeyOf(before, engine), after && clusterKeyOf(after, engine)];
    if (from && from !== to) {
      this.#byCluster.get(from)?.delete(id);
      if (this.#byCluster.get(from)?.size === 0) this.#byCluster.delete(from);
      this.onChange(from);
    }
    if (to && after) {
      const objects = this.#byCluster.get(to) ?? new Map<string, LiveObject>();
      this.#byCluster.set(to, objects.set(id, withRenewalTime(after, objects.get(id), Date.now())));
      if (isWatched) this.#tell(to, before, after);
    }
  }

  #tell(clusterKey: string, before: LiveObject | undefined, after: LiveObject): void {
    if (before && isProgress(before, after)) this.onProgress(clusterKey);
    else if (!before || !isRenewal(before, after)) this.onChange(clusterKey);
  }

  #keepPlatform(
    { kind, metadata }: LiveObject,
    before: LiveObject | undefined,
    after: LiveObject | undefined,
    isWatched: boolean,
  ): void {
    const { nodes, storageClasses, persistentVolumes } = this.platform;
    const all: Map<string, LiveObject> =
      kind === 'Node' ? nodes : kind === 'StorageClass' ? storageClasses : persistentVolumes;
    if (after) all.set(metadata.name, after);
    else all.delete(metadata.name);
    if (isWatched && withoutVersion(before) !== withoutVersion(after)) this.onChangeOfAny();
  }
}
