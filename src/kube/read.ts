import { type Address, type Kind, kinds, type Live } from '../api/common/objects.ts';
import { type Connection, collectionPath, hasStatus, objectPath } from './connection.ts';

/** Undefined only if the API server says that there is no such object. */
export async function getObject<K extends Kind>(
  connection: Connection,
  address: Address<K>,
  signal?: AbortSignal,
): Promise<Live<K> | undefined> {
  try {
    return await connection.json<Live<K>>({ path: objectPath(address), signal });
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

export async function listObjects<K extends Kind>(
  connection: Connection,
  kind: K,
  namespace?: string,
  labelSelector?: string,
): Promise<Live<K>[]> {
  const { items } = await connection.json<{ items: Live<K>[] }>({
    path: collectionPath(kind, namespace),
    query: { labelSelector },
  });
  return items.map((item) => ({ ...item, kind, apiVersion: kinds[kind].apiVersion }));
}
