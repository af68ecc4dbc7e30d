import { type Live, secretText } from '../api/objects.ts';

/** The CA's key has a Secret of its own, which no pod mounts. */
export const CA_KEYS = ['ca.crt', 'ca.key'];
export const TLS_KEYS = ['ca.crt', 'tls.crt', 'tls.key', 'replication.crt', 'replication.key'];
/** Poolers serve the same certificate, and never get the one that may replicate. */
export const SERVED_KEYS = ['ca.crt', 'tls.crt', 'tls.key'];
export const POOLER_KEYS = [...SERVED_KEYS, 'client.crt', 'client.key'];

export function textsOf(secret: Live<'Secret'> | undefined, keys: string[]): Record<string, string> {
  return Object.fromEntries(keys.map((key) => [key, secretText(secret, key)]));
}
