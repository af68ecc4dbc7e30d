import { EventEmitter, once } from 'node:events';
import { pino } from 'pino';
import { isReady } from '../../src/api/common/cluster-status.ts';
import { API_VERSION, labels } from '../../src/api/common/names.ts';
import type { Kind, Live, LiveObject } from '../../src/api/common/objects.ts';
import type { ClusterResource } from '../../src/api/postgres/cluster.ts';
import { Informer } from '../../src/kube/informer.ts';
import { api, create, patch, say, secondsSince, until } from '../support.ts';
import { SimulatedKubelet } from './kubelet.ts';
import { NAMESPACE, startMember } from './members.ts';
import type { Side } from './side.ts';

const MADE_AT_ONCE = 20;

/** Clusters of three instances on the real API server, with simulated pods and Patroni. */
export class Fleet {
  readonly names: string[] = [];
  readonly ready = new Set<string>();
  readonly #ports = new EventEmitter().setMaxListeners(0);
  readonly side: Side;
  readonly kubelet: SimulatedKubelet;

  constructor(side: Side) {
    this.side = side;
    this.kubelet = new SimulatedKubelet(side);
  }

  async start(): Promise<void> {
    await this.kubelet.start();
    await create('StorageClass', undefined, {
      metadata: { name: 'simulated', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
      provisioner: 'howdah.local/simulated',
    });
    this.#watch('StatefulSet', (workload, isNew) => void (isNew && startMember(this.side, workload)));
    this.#watch('Service', ({ metadata, spec }) => {
      this.#ports.emit(`${metadata.labels?.[labels.cluster]} ${spec?.ports?.[0]?.port}`);
    });
    this.#watch('PostgresCluster', (object) => {
      const { metadata, status } = object as ClusterResource;
      if (isReady(status) && status?.observedGeneration === metadata.generation) this.ready.add(metadata.name);
      else this.ready.delete(metadata.name);
    });
  }

  async growTo(size: number): Promise<void> {
    while (this.names.length < size) {
      await until('clusters to be made', () => this.names.length - this.ready.size < MADE_AT_ONCE, 20);
      const name = `db${this.names.length}`;
      this.names.push(name);
      await create('PostgresCluster', NAMESPACE, {
        apiVersion: API_VERSION,
        kind: 'PostgresCluster',
        metadata: { name },
        spec: { instances: 3, storage: { size: '1Gi' } },
      });
      if (this.names.length % 100 === 0) say(`Made ${this.names.length} clusters`);
    }
    await this.settled();
  }

  async settled(): Promise<void> {
    await until('every cluster to be ready', () => this.ready.size === this.names.length);
  }

  async edit(name: string, spec: object): Promise<void> {
    await patch({ kind: 'PostgresCluster', namespace: NAMESPACE, name }, { spec });
  }

  /** From sending an edit of `port` until a watch shows a Service with it, which is the first write or a later one. */
  async secondsToFollow(name: string, port: number): Promise<number> {
    const start = performance.now();
    const followed = once(this.#ports, `${name} ${port}`, { signal: AbortSignal.timeout(120_000) }).then(
      () => secondsSince(start),
      () => Number.POSITIVE_INFINITY,
    );
    await this.edit(name, { port });
    return followed;
  }

  #watch<K extends Kind>(kind: K, see: (object: Live<K>, isNew: boolean) => void): void {
    const changed = (before?: LiveObject, after?: LiveObject): void => after && see(after as Live<K>, !before);
    const informer = new Informer(api, { kind, namespace: NAMESPACE }, { changed, currencyChanged: () => undefined });
    void informer.run(new AbortController().signal, pino(process.stderr));
  }
}
