import { kinds, type Live } from '../api/common/objects.ts';
import { collectionPath, type Connection, hasStatus, objectPath } from './connection.ts';
import { type Candidate, DURATION_MS } from './leadership.ts';

type Lease = Live<'Lease'>;

export const microTime = (): string => new Date().toISOString().replace('Z', '000Z');

/** Reads and writes the operator's Lease, and gives up well within a leader's trust. */
export class LeaseClient {
  readonly #connection: Connection;
  readonly #address: { namespace: string; name: string };

  constructor(connection: Connection, { namespace, name }: Candidate) {
    this.#connection = connection;
    this.#address = { namespace, name };
  }

  read(): Promise<Lease | undefined> {
    return this.#send('GET').catch((error: unknown) => (hasStatus(error, 404) ? undefined : Promise.reject(error)));
  }

  /** It is refused if the Lease is no longer as it was read. */
  write(read: Lease | undefined, spec: Lease['spec'], annotations?: Record<string, string>): Promise<Lease> {
    const metadata = { ...this.#address, ...read?.metadata };
    return this.#send(read ? 'PUT' : 'POST', {
      apiVersion: kinds.Lease.apiVersion,
      kind: 'Lease',
      metadata: { ...metadata, annotations: { ...metadata.annotations, ...annotations } },
      spec: { ...spec, leaseDurationSeconds: DURATION_MS / 1000 },
    });
  }

  #send(method: string, body?: unknown): Promise<Lease> {
    const path =
      method === 'POST'
        ? collectionPath('Lease', this.#address.namespace)
        : objectPath({ kind: 'Lease', ...this.#address });
    return this.#connection.json({ method, path, body, deadlineMs: 4000 });
  }
}
