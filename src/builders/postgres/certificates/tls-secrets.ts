import { annotations } from '../../../api/common/names.ts';
import { type Live, type Manifest, secretText } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { secret } from '../../common/child.ts';

export type Secret = Live<'Secret'> | undefined;
export type Texts = Record<string, string>;

/** The Secrets that a cluster's certificates are made from, and kept in. */
export interface TLSSecrets {
  /** The CA and its successor. No pod mounts it. */
  ca: Secret;
  /** The last good copy of the user's certificate. */
  given: Secret;
  /** What instances mount. */
  tls: Secret;
  /** What poolers and applications mount, each with a copy of `ca.crt`. */
  copies?: Secret[];
}

const pair = (name: string): string[] => [`${name}.crt`, `${name}.key`];

/** `ca.crt` verifies what PostgreSQL serves. Howdah's own logins go by `own-ca.crt`, so the user's CA grants none. */
export const BUNDLES = ['ca.crt', 'own-ca.crt'] as const;
/** `tls` is served to clients: the user's certificate, or else `member`. The cluster's CA issues the rest. */
export const OWN_LEAVES = ['member', 'replication', 'pooler'] as const;

export const CA_KEYS = ['ca', 'next'].flatMap(pair);
export const TLS_KEYS = [...BUNDLES, ...['tls', ...OWN_LEAVES].flatMap(pair)];
/** Poolers never get the certificate that may replicate. */
export const POOLER_KEYS = TLS_KEYS.filter((key) => !key.startsWith('replication.'));

export function textsOf(from: Secret, keys: readonly string[]): Texts {
  return Object.fromEntries(keys.map((key) => [key, secretText(from, key)]).filter(([, text]) => text));
}

export const settlesAtOf = (tls: Secret): string | undefined => tls?.metadata.annotations?.[annotations.settlesAt];

export function tlsSecret(cluster: Cluster, texts: Texts, settlesAt?: string): Manifest {
  return secret(cluster, names.tlsSecret(cluster.name), texts, {
    annotations: settlesAt ? { [annotations.settlesAt]: settlesAt } : {},
  });
}

export function tlsSecretsOf(observation: Observation): TLSSecrets {
  const [ca, given, tls] = [names.caSecret, names.givenSecret, names.tlsSecret].map((of) =>
    childOf(observation, 'Secret', of(observation.cluster.name)),
  );
  const { name, settings, status } = observation.cluster;
  const published = settings.manageRoles ? (status.roles ?? []).flatMap((role) => role.secret ?? []) : [];
  const copies = [names.poolers(name), ...published].flatMap((each) => childOf(observation, 'Secret', each) ?? []);
  return { ca, given, tls, copies };
}
