import type { Cluster } from '../../api/postgres/cluster.ts';
import { names, POSTGRES } from '../../api/postgres/names.ts';
import { memoize } from '../../lib/memoize.ts';
import { childOf } from '../../observe/common/observation.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import {
  certificateSecretsOf,
  type CertifiedCluster,
  tlsKeysOf,
  type TLSSecrets,
} from '../common/certificates/tls-secrets.ts';
import { serverNames } from './endpoints.ts';

export const TLS_KEYS = tlsKeysOf(POSTGRES);
/** Poolers never get the certificate that may replicate. */
export const POOLER_KEYS = TLS_KEYS.filter((key) => !key.startsWith('replication.'));

export const certified = memoize(
  (cluster: Cluster): CertifiedCluster => ({
    ...cluster,
    commonName: names.service(cluster.name, 'rw'),
    serverNames: serverNames(cluster),
  }),
);

export function tlsSecretsOf(observation: Observation): TLSSecrets {
  const { name, settings, status } = observation.cluster;
  const published = settings.manageRoles ? (status.roles ?? []).flatMap((role) => role.secret ?? []) : [];
  const copies = [names.poolers(name), ...published].flatMap((each) => childOf(observation, 'Secret', each) ?? []);
  return { ...certificateSecretsOf(observation), copies };
}
