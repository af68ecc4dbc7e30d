import { isDeepStrictEqual } from 'node:util';
import { Failure } from './failure.ts';
import { timestamp } from './time.ts';

export const NAMESPACE = 'shop';
const POD_GRACE_MS = 120_000;
/** What admission adds to a new object. */
const ADMITTED = {
  PersistentVolumeClaim: {
    metadata: { finalizers: ['kubernetes.io/pvc-protection'] },
    spec: { storageClassName: 'standard' },
  },
};

export const pluralOf = (kind) => `${kind.toLowerCase()}${kind.endsWith('s') ? 'es' : 's'}`;
const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** A JSON merge patch. Neither argument is changed. */
function merged(target, patch) {
  if (!isRecord(patch)) return patch;
  const result = isRecord(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null || value === undefined) delete result[key];
    else result[key] = merged(result[key], value);
  }
  return result;
}

/** Kubernetes's FieldsV1, for the fields that still hold what was applied. A list is owned whole. */
function fieldsOf(applied, live) {
  const kept = Object.entries(applied).flatMap(([key, value]) => {
    if (isRecord(value)) return [[`f:${key}`, fieldsOf(value, live?.[key])]];
    return isDeepStrictEqual(value, live?.[key]) ? [[`f:${key}`, {}]] : [];
  });
  return { '.': {}, ...Object.fromEntries(kept) };
}

/** The patch that removes what was applied last time, and is not now. */
function withdrawn(last, next) {
  const removals = Object.entries(last).flatMap(([key, value]) => {
    if (isRecord(value)) return [[key, withdrawn(value, next?.[key])]];
    return next?.[key] === undefined ? [[key, null]] : [];
  });
  return Object.fromEntries(removals);
}

function checkPreconditions(live, { uid, resourceVersion } = {}) {
  if (uid && uid !== live?.metadata.uid) throw new Failure('the UID in the precondition does not match', 409);
  if (resourceVersion && resourceVersion !== live?.metadata.resourceVersion)
    throw new Failure('the object has been modified', 409);
}

/** The objects of one namespace. An object is never changed in place, so whoever holds one holds that version. */
export class ApiServer {
  /** Every change so far. The resourceVersion of each is its place in here, from 1. */
  changes = [];
  #collections = new Map();
  /** By UID: the manifest that was last applied, and when. */
  #applied = new Map();

  collection(plural) {
    if (!this.#collections.has(plural)) this.#collections.set(plural, new Map());
    return this.#collections.get(plural);
  }

  get(kind, name) {
    return this.collection(pluralOf(kind)).get(name);
  }

  list(kind) {
    return [...this.collection(pluralOf(kind)).values()];
  }

  all() {
    return [...this.#collections.values()].flatMap((collection) => [...collection.values()]);
  }

  create(manifest) {
    const serial = this.changes.length + 1;
    const { name = `${manifest.metadata.generateName}${serial}` } = manifest.metadata;
    if (this.get(manifest.kind, name)) throw new Failure(`${name} already exists`, 409);
    const metadata = { name, namespace: NAMESPACE, uid: `uid-${serial}`, creationTimestamp: timestamp() };
    return this.#store(undefined, merged(merged(ADMITTED[manifest.kind], manifest), { metadata }));
  }

  /** Does nothing if the object is gone. */
  patch(kind, name, patch) {
    const live = this.get(kind, name);
    return live && this.#store(live, merged(live, patch));
  }

  /** A pod stays until its kubelet has stopped it, and anything stays while it has a finalizer. */
  delete(kind, name) {
    const live = this.get(kind, name);
    if (!live || live.metadata.deletionTimestamp) return live;
    const grace = kind === 'Pod' && live.spec.nodeName ? POD_GRACE_MS : 0;
    const metadata = { deletionTimestamp: timestamp(Date.now() + grace), deletionGracePeriodSeconds: grace / 1000 };
    return this.patch(kind, name, { metadata });
  }

  /** Answers one request of the operator's, other than a list or a watch. */
  answer({ method = 'GET', plural, name, contentType, body, dryRun }) {
    const live = this.collection(plural).get(name);
    if (dryRun) return merged({ metadata: { uid: 'dry-run' }, ...live }, body);
    if (method === 'POST') return this.create({ kind: 'Event', ...body });
    if (contentType === 'application/apply-patch+yaml') return this.#apply(live, body);
    if (!live) throw new Failure(`${plural} "${name}" not found`, 404);
    if (method === 'GET') return live;
    if (contentType === 'application/json-patch+json') return this.#patchStatus(live, body);
    checkPreconditions(live, method === 'DELETE' ? body.preconditions : body.metadata);
    if (method !== 'DELETE') {
      const { uid: _, resourceVersion: __, ...metadata } = body.metadata;
      return this.patch(live.kind, name, { ...body, metadata });
    }
    const after = this.delete(live.kind, name);
    return this.get(live.kind, name) ? after : live;
  }

  #apply(live, { metadata: { uid, resourceVersion, ...metadata }, ...body }) {
    checkPreconditions(live, { uid, resourceVersion });
    const manifest = { ...body, metadata };
    const last = live && this.#applied.get(live.metadata.uid);
    const next = live && merged(merged(live, withdrawn(last?.manifest ?? {}, manifest)), manifest);
    if (live && isDeepStrictEqual(live, next)) return live;
    this.#applied.set(live?.metadata.uid ?? `uid-${this.changes.length + 1}`, { manifest, time: timestamp() });
    return live ? this.#store(live, next) : this.create(manifest);
  }

  #patchStatus(live, operations) {
    const status = { ...live.status };
    for (const { op, path, value } of operations) {
      const field = path.split('/').at(-1);
      if (op === 'test' && live.metadata[field] !== value) throw new Failure(`the test of ${path} failed`, 422);
      if (op === 'test') continue;
      if (value === null) delete status[field];
      else status[field] = value;
    }
    return this.#store(live, { ...live, status });
  }

  #store(before, next) {
    if (before && isDeepStrictEqual(before, next)) return before;
    const { uid, name, deletionTimestamp, deletionGracePeriodSeconds, finalizers = [] } = next.metadata;
    const isEdited = !before || !isDeepStrictEqual(before.spec, next.spec);
    const metadata = {
      ...next.metadata,
      resourceVersion: String(this.changes.length + 1),
      generation: (before?.metadata.generation ?? 0) + Number(isEdited),
    };
    const applied = this.#applied.get(uid);
    if (applied) {
      const fieldsV1 = fieldsOf(applied.manifest, next);
      metadata.managedFields = [{ manager: 'howdah', operation: 'Apply', time: applied.time, fieldsV1 }];
    }
    const object = { ...next, metadata };
    const isGone = !!deletionTimestamp && !deletionGracePeriodSeconds && finalizers.length === 0;
    const plural = pluralOf(object.kind);
    if (isGone) this.collection(plural).delete(name);
    else this.collection(plural).set(name, object);
    this.changes.push({ plural, before, object, isGone });
    return object;
  }
}
