import { dirname } from 'node:path/posix';
import type { KubeEvent } from '../api/common/events.ts';
import { FIELD_MANAGER } from '../api/common/names.ts';
import {
  type Address,
  addressOf,
  type Kind,
  type Live,
  type LiveObject,
  type Manifest,
  type Reference,
} from '../api/common/objects.ts';
import { type Call, collectionPath, type Connection, hasStatus, objectPath } from './connection.ts';
import { getObject } from './read.ts';

export interface ClientHooks {
  /** Throws unless this replica is still the leader. */
  assertLeading(): void;
  written(object: LiveObject): void;
}

function applying(manifest: Manifest, dryRun?: 'All'): Call {
  return {
    method: 'PATCH',
    path: objectPath(addressOf(manifest)),
    query: { fieldManager: FIELD_MANAGER, force: 'true', dryRun },
    contentType: 'application/apply-patch+yaml',
    body: manifest,
  };
}

export type Kube = Pick<Client, keyof Client>;

/** Reads and writes for one piece of work. Once its signal is aborted, none begins. */
export class Client {
  readonly #connection: Connection;
  readonly #hooks: ClientHooks;
  readonly #signal: AbortSignal;

  constructor(connection: Connection, hooks: ClientHooks, signal: AbortSignal) {
    this.#connection = connection;
    this.#hooks = hooks;
    this.#signal = signal;
  }

  /** From the API server, not the cache. Undefined only if it says that there is no such object. */
  get<K extends Kind>(address: Address<K>): Promise<Live<K> | undefined> {
    return getObject(this.#connection, address, this.#signal);
  }

  /** The warnings among its Events, the latest last. */
  async warningsAbout({ namespace, uid }: Reference): Promise<KubeEvent[]> {
    const query = { fieldSelector: `involvedObject.uid=${uid},type=Warning` };
    const call = { path: collectionPath('Event', namespace), query, signal: this.#signal };
    const { items } = await this.#connection.json<{ items: (LiveObject & KubeEvent)[] }>(call);
    return items.sort((a, b) => Number(BigInt(a.metadata.resourceVersion) - BigInt(b.metadata.resourceVersion)));
  }

  /** Whether Kubernetes has a kind that comes with another operator. */
  async serves(kind: Kind): Promise<boolean> {
    const call = { path: dirname(collectionPath(kind)), signal: this.#signal };
    try {
      const { resources } = await this.#connection.json<{ resources: { kind: string }[] }>(call);
      return resources.some((resource) => resource.kind === kind);
    } catch (error) {
      if (hasStatus(error, 404)) return false;
      throw error;
    }
  }

  /** With `over`, only while the object is still that one. */
  apply(manifest: Manifest, over?: Reference): Promise<LiveObject> {
    const metadata = { ...manifest.metadata, uid: over?.uid, resourceVersion: over?.resourceVersion };
    return this.#write(applying({ ...manifest, metadata }));
  }

  /** Fails if it exists. Unlike what is applied, its fields stay when a later manifest lacks them. */
  create(manifest: Manifest): Promise<LiveObject> {
    return this.#write({
      method: 'POST',
      path: collectionPath(manifest.kind, manifest.metadata.namespace),
      body: manifest,
    });
  }

  /** Throws if applying it would. */
  async rehearse(manifest: Manifest): Promise<void> {
    await this.#connection.json({ ...applying(manifest, 'All'), signal: this.#signal });
  }

  patch(target: Reference, changes: { metadata?: object; [field: string]: unknown }): Promise<LiveObject> {
    const { uid, resourceVersion } = target;
    return this.#write({
      method: 'PATCH',
      path: objectPath(target),
      contentType: 'application/merge-patch+json',
      body: { ...changes, metadata: { ...changes.metadata, uid, resourceVersion } },
    });
  }

  /** Replaces whole fields of status. An undefined one is removed. */
  patchStatus(target: Reference, changes: object): Promise<LiveObject> {
    const replacements = Object.entries(changes).map(([field, value]: [string, unknown]) => ({
      op: 'add',
      path: `/status/${field}`,
      value: value ?? null,
    }));
    return this.#write({
      method: 'PATCH',
      path: `${objectPath(target)}/status`,
      contentType: 'application/json-patch+json',
      body: [{ op: 'test', path: '/metadata/uid', value: target.uid }, ...replacements],
    });
  }

  /** Done too if the object is gone already. */
  async remove(target: Reference): Promise<void> {
    const preconditions = { uid: target.uid, resourceVersion: target.resourceVersion };
    try {
      await this.#write({
        method: 'DELETE',
        path: objectPath(target),
        body: { preconditions, propagationPolicy: 'Background' },
      });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }

  async postEvent({ apiVersion, kind, metadata }: LiveObject, { occasion, ...event }: KubeEvent): Promise<void> {
    const { name, namespace, uid } = metadata;
    const now = new Date().toISOString();
    const body = {
      ...event,
      message: event.message.slice(0, 1000),
      metadata: occasion ? { name: `${name}.${occasion}` } : { generateName: `${name}.` },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      source: { component: FIELD_MANAGER },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    await this.#write({ method: 'POST', path: collectionPath('Event', namespace), body });
  }

  /** Throws unless a write may begin. Gives the signal at which the work ends. */
  permit(): AbortSignal {
    this.#hooks.assertLeading();
    this.#signal.throwIfAborted();
    return this.#signal;
  }

  async #write(call: Call): Promise<LiveObject> {
    this.permit();
    // One that is on its way is waited for. Dropping it would not undo it, only leave its outcome unknown.
    const object = await this.#connection.json<LiveObject>(call);
    // A delete may answer with the last state of an object that is gone.
    if (call.method !== 'DELETE' || object.metadata.deletionTimestamp) this.#hooks.written(object);
    return object;
  }
}
