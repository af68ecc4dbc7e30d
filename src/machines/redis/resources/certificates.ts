import type { EnsureCertificates } from '../../../actors/common/certificates/ensure-certificates.ts';
import type { FetchCertificate } from '../../../actors/common/certificates/fetch-certificate.ts';
import { publishedText } from '../../../api/common/published-secret.ts';
import { redisNames } from '../../../api/redis/names.ts';
import { certificateSecretsOf, type CertifiedCluster } from '../../../builders/common/certificates/tls-secrets.ts';
import { layoutOf } from '../../../builders/redis/group-file.ts';
import { clientServices } from '../../../builders/redis/services.ts';
import { wantedTLS } from '../../../builders/redis/transport.ts';
import { canonical } from '../../../lib/digest.ts';
import { memoize } from '../../../lib/memoize.ts';
import { publishedSecrets } from '../../../observe/common/observation.ts';
import { allOf, type RedisObservation } from '../../../observe/redis/observation.ts';
import { awaitRollover, type Certificates, fetchGiven, renewCertificates } from '../../common/certificates.ts';
import type { RedisRule } from '../types.ts';

function certifiedGroup(observation: RedisObservation): CertifiedCluster {
  const { cluster } = observation;
  const { namespace, settings, spec } = cluster;
  const domains = ['', `.${namespace}`, `.${namespace}.svc`, `.${namespace}.svc.${settings.clusterDomain}`];
  const services = clientServices(cluster).flatMap(({ metadata }) => domains.map((domain) => metadata.name + domain));
  const { servers, sentinels } = layoutOf(observation);
  // A client of the Sentinels is sent to these.
  const addresses = [...servers, ...sentinels].flatMap(({ address: [host], nodeHost }) => [host, nodeHost ?? host]);
  return {
    ...cluster,
    commonName: redisNames.masterService(cluster),
    serverNames: [...new Set([...services, ...spec.tls.dnsNames])],
    addresses,
  };
}

const certificatesOf = memoize(
  (observation: RedisObservation): Certificates => ({
    observation,
    cluster: certifiedGroup(observation),
    secrets: {
      ...certificateSecretsOf(observation),
      copies: publishedSecrets(observation).filter((each) => publishedText(each, 'ca.crt')),
    },
  }),
);

export const groupCertificates: RedisRule<EnsureCertificates> = (observation) =>
  observation.cluster.spec.tls.enabled && allOf(observation).every(({ wanted, host }) => host ?? !wanted)
    ? renewCertificates(certificatesOf(observation))
    : undefined;

export const givenGroupCertificate: RedisRule<FetchCertificate> = (observation) =>
  fetchGiven(certificatesOf(observation));

export const awaitGroupCertificate: RedisRule = (observation) => {
  if (!observation.cluster.spec.tls.enabled) return undefined;
  const isServed = canonical(wantedTLS(observation)) === canonical(observation.group?.tls) && observation.group?.tls;
  return (
    awaitRollover(certificatesOf(observation)) ?? (isServed ? undefined : { reason: 'Handing out the certificate' })
  );
};
