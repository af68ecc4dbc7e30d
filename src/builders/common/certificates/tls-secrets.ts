import { childNames } from '../../../api/common/child-names.ts';
import { type CommonCluster, type EngineNames, uniqueNameOf } from '../../../api/common/cluster.ts';
import { annotations } from '../../../api/common/names.ts';
import { type Live, type Manifest, secretText } from '../../../api/common/objects.ts';
import { childOf, type CommonObservation } from '../../../observe/common/observation.ts';
import { secret } from '../child.ts';

export type Secret = Live<'Secret'> | undefined;
export type Texts = Record<string, string>;

/** Whom a cluster's certificates are for. */
export interface CertificateNames {
  commonName: string;
  serverNames: string[];
  /** Only the cluster's own CA is asked for these. */
  addresses?: string[];
}

export type CertifiedCluster = CommonCluster & CertificateNames;

/** The Secrets that a cluster's certificates are made from, and kept in. */
export interface TLSSecrets {
  /** The CA and its successor. No pod mounts it. */
  ca: Secret;
  /** The last good copy of the user's certificate. */
  given: Secret;
  /** What instances mount. */
  tls: Secret;
  /** What others mount, each with a copy of `ca.crt`. */
  copies?: Secret[];
}

const pair = (name: string): string[] => [`${name}.crt`, `${name}.key`];

/** `ca.crt` verifies what the database serves. Howdah's own logins go by `own-ca.crt`, so the user's CA grants none. */
export const BUNDLES = ['ca.crt', 'own-ca.crt'] as const;
/** `tls` is served to clients: the user's certificate, or else `member`. The cluster's CA issues the rest. */
export const ownLeavesOf = ({ certificateLogins }: EngineNames): string[] => [
  'member',
  ...Object.keys(certificateLogins),
];

export const CA_KEYS = ['ca', 'next'].flatMap(pair);
export const tlsKeysOf = (engine: EngineNames): string[] => [
  ...BUNDLES,
  ...['tls', ...ownLeavesOf(engine)].flatMap(pair),
];

export function textsOf(from: Secret, keys: readonly string[]): Texts {
  return Object.fromEntries(keys.map((key) => [key, secretText(from, key)]).filter(([, text]) => text));
}

export const settlesAtOf = (tls: Secret): string | undefined => tls?.metadata.annotations?.[annotations.settlesAt];

export function tlsSecret(cluster: CommonCluster, texts: Texts, settlesAt?: string): Manifest {
  return secret(cluster, childNames.tlsSecret(uniqueNameOf(cluster)), texts, {
    annotations: settlesAt ? { [annotations.settlesAt]: settlesAt } : {},
  });
}

export function certificateSecretsOf(observation: CommonObservation): TLSSecrets {
  const [ca, given, tls] = [childNames.caSecret, childNames.givenSecret, childNames.tlsSecret].map((of) =>
    childOf(observation, 'Secret', of(uniqueNameOf(observation.cluster))),
  );
  return { ca, given, tls };
}
