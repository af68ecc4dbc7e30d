import {
  ApiException,
  type Informer,
  type KubeConfig,
  type KubernetesListObject,
  type KubernetesObject,
  makeInformer,
  type ObjectCache,
} from '@kubernetes/client-node';

const RETRY_MS = 1000;

type Watched<T extends KubernetesObject> = Informer<T> & ObjectCache<T>;

/** A cache that outlives the API server: an informer does not restart by itself. */
export function watch<T extends KubernetesObject>(
  config: KubeConfig,
  path: string,
  list: () => Promise<KubernetesListObject<T>>,
): Watched<T> {
  const informer = makeInformer(config, path, list);
  informer.on('error', (error: unknown) => {
    console.error(`watching ${path}: ${String(error)}`);
    setTimeout(() => void informer.start(), RETRY_MS);
  });
  void informer.start();
  return informer;
}

/** Handles each object when it changes and again every second, never twice at once. */
export function reconcile<T extends KubernetesObject>(watched: Watched<T>, handle: (object: T) => Promise<void>): void {
  const busy = new Set<string>();
  const visit = (object: T): void => {
    const { uid = '', name } = object.metadata ?? {};
    if (busy.has(uid)) return;
    busy.add(uid);
    void handle(object)
      .catch((error: unknown) => {
        if (!isStaleRead(error)) console.error(`${name}: ${String(error)}`);
      })
      .finally(() => busy.delete(uid));
  };
  watched.on('add', visit);
  watched.on('update', visit);
  setInterval(() => {
    for (const object of watched.list()) visit(object);
  }, RETRY_MS);
}

/** The cache was behind, and the next visit will know better. */
export function isStaleRead(error: unknown): boolean {
  return error instanceof ApiException && (error.code === 404 || error.code === 409);
}
