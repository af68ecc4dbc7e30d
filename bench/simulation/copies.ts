import { PassThrough } from 'node:stream';
import type { CommonResource } from '../../src/api/common/cluster.ts';
import { kinds, type LiveObject } from '../../src/api/common/objects.ts';
import { LOOP_SECONDS } from '../../src/builders/postgres/configuration/patroni-dynamic.ts';
import { Cache } from '../../src/kube/cache.ts';
import type { Call } from '../../src/kube/connection.ts';

const NAMESPACE = 'shop';
const TICK_MS = 10;

/** Serves one settled cluster in many namespaces, and renews each lock. It stores none of them. */
export class Copies {
  /** What the operator has sent, other than lists and watches. */
  readonly calls: string[] = [];
  readonly #objects: LiveObject[];
  readonly #size: number;
  #version = 1_000_000;
  #locks?: PassThrough;

  constructor(objects: LiveObject[], size: number) {
    this.#objects = objects;
    this.#size = size;
  }

  async json({ method = 'GET', path, query }: Call): Promise<unknown> {
    await new Promise(setImmediate);
    if (!query?.limit) throw new Error(this.calls[this.calls.push(`${method} ${path}`) - 1]);
    const originals = this.#objects.filter(
      ({ kind, metadata }) =>
        path.endsWith(`/${kinds[kind].plural}`) && (!query.labelSelector || metadata.labels?.[query.labelSelector]),
    );
    const total = /nodes|storageclasses/.test(path) ? originals.length : originals.length * this.#size;
    const from = Number(query.continue ?? 0);
    const to = Math.min(from + Number(query.limit), total);
    const items = Array.from({ length: to - from }, (_, index) =>
      this.#copy(
        originals[(from + index) % originals.length] as LiveObject,
        Math.floor((from + index) / originals.length),
      ),
    );
    const metadata = { resourceVersion: `${this.#version}`, continue: to < total ? `${to}` : undefined };
    return JSON.parse(JSON.stringify({ metadata, items }));
  }

  open({ path }: Call): Promise<PassThrough> {
    const stream = new PassThrough();
    if (path.endsWith('/configmaps')) this.#locks = stream;
    return Promise.resolve(stream);
  }

  renewLocks(): void {
    const lock = this.#objects.find(({ metadata }) => metadata.annotations?.renewTime) as LiveObject;
    const [began, perMs] = [performance.now(), this.#size / (LOOP_SECONDS * 1000)];
    let renewed = 0;
    setInterval(() => {
      for (; renewed < (performance.now() - began) * perMs; renewed++) {
        const object = this.#copy(lock, renewed % this.#size);
        object.metadata.resourceVersion = `${++this.#version}`;
        this.#locks?.write(`${JSON.stringify({ type: 'MODIFIED', object })}\n`);
      }
    }, TICK_MS);
  }

  #copy(original: LiveObject, index: number): LiveObject {
    const metadata = { ...original.metadata, namespace: `${NAMESPACE}${index}` };
    if (original.kind === 'PersistentVolume' && index > 0) metadata.name += `-${index}`;
    if (metadata.annotations?.renewTime)
      metadata.annotations = { ...metadata.annotations, renewTime: new Date(Date.now()).toISOString() };
    return { ...original, metadata };
  }
}

/** Certificates and Secrets name the namespace, so each copy is told that it is in the original's. */
export class CacheOfCopies extends Cache {
  override cluster(clusterKey: string): CommonResource | undefined {
    const resource = super.cluster(clusterKey);
    if (resource) resource.metadata.namespace = NAMESPACE;
    return resource;
  }
}
