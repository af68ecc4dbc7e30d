import type { Logger } from 'pino';
import { labels } from '../api/common/names.ts';
import { CHILD_KINDS, type Live, type LiveObject } from '../api/common/objects.ts';
import { isRun } from '../api/common/run.ts';
import type { ClusterResource } from '../api/postgres/cluster.ts';
import { canonical } from '../lib/digest.ts';
import type { Platform } from '../observe/common/observation.ts';
import { isProgress, isRenewal, withRenewalTime } from '../observe/postgres/heartbeats.ts';
import type { Connection } from './connection.ts';
import { Informer, type Scope } from './informer.ts';

/** `namespace/name` of the cluster that an object belongs to. */
function clusterKeyOf(object: LiveObject): string | undefined {
  const { kind, metadata } = object;
  const own = isRun(object) ? object.spec.cluster : metadata.labels?.[labels.cluster];
  const name = kind === 'PostgresCluster' ? metadata.name : own;
  return name === undefined ? undefined : `${metadata.namespace}/${name}`;
}

const withoutVersion = (object?: LiveObject): string =>
  canonical({ ...object, metadata: { ...object?.metadata, resourceVersion: undefined } });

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
  readonly #informers: Informer[];
  readonly #byCluster = new Map<string, Map<string, LiveObject>>();

  constructor(connection: Connection, namespaces: string[]) {
    const scopes: Scope[] = [
      { kind: 'StorageClass' },
      { kind: 'Node' },
      { kind: 'PersistentVolume' },
      ...(namespaces.length > 0 ? namespaces : [undefined]).flatMap((namespace): Scope[] => [
        { kind: 'PostgresCluster', namespace },
        { kind: 'PostgresOperation', namespace },
        { kind: 'PostgresBackup', namespace },
        ...CHILD_KINDS.map((kind) => ({ kind, namespace, labelSelector: labels.cluster })),
      ]),
    ];
    this.#informers = scopes.map((scope) => {
      const informer: Informer = new Informer(connection, scope, {
        changed: (before, after) => this.#index(before, after, informer.current),
        currencyChanged: () => this.onChangeOfAny(),
      });
      return informer;
    });
  }

  async run(signal: AbortSignal, log: Logger): Promise<void> {
    await Promise.all(this.#informers.map((informer) => informer.run(signal, log)));
  }

  /** Whether every watch that covers the namespace works. */
  isCurrent(namespace: string): boolean {
    return this.#informers.every(({ scope, current }) => current || (scope.namespace ?? namespace) !== namespace);
  }

  remember(object: LiveObject): void {
    const { kind, metadata } = object;
    if (!clusterKeyOf(object)) return;
    this.#informers
      .find(({ scope }) => scope.kind === kind && (scope.namespace ?? metadata.namespace) === metadata.namespace)
      ?.remember(object);
  }

  clusterKeys(): string[] {
    return [...this.#byCluster.keys()];
  }

  objectsOf(clusterKey: string): LiveObject[] {
    return [...(this.#byCluster.get(clusterKey)?.values() ?? [])];
  }

  cluster(clusterKey: string): ClusterResource | undefined {
    return this.#byCluster.get(clusterKey)?.get(`PostgresCluster/${clusterKey.split('/')[1]}`);
  }

  /** What a list brings is not told one by one, since the watch is current straight after. */
  #index(before: LiveObject | undefined, after: LiveObject | undefined, isWatched: boolean): void {
    const object = after ?? before;
    if (!object) return;
    const { kind, metadata } = object;
    if (kind === 'Node' || kind === 'StorageClass') return this.#keepPlatform(object, before, after, isWatched);
    // Only a cluster with a change ahead of it reads these, and that is observed every few seconds anyway.
    if (kind === 'PersistentVolume') return this.#keepPlatform(object, before, after, false);
    const id = `${kind}/${metadata.name}`;
    const [from, to] = [before && clusterKeyOf(before), after && clusterKeyOf(after)];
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
