import type { EnsureCertificates } from '../../../actors/common/certificates/ensure-certificates.ts';
import type { FetchCertificate } from '../../../actors/common/certificates/fetch-certificate.ts';
import { certified, tlsSecretsOf } from '../../../builders/postgres/certificates.ts';
import { memoize } from '../../../lib/memoize.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { awaitRollover, type Certificates, fetchGiven, renewCertificates } from '../../common/certificates.ts';
import type { Rule } from '../types.ts';

const certificatesOf = memoize(
  (observation: Observation): Certificates => ({
    observation,
    cluster: certified(observation.cluster),
    secrets: tlsSecretsOf(observation),
  }),
);

export const certificates: Rule<EnsureCertificates> = (observation) => renewCertificates(certificatesOf(observation));

export const givenCertificate: Rule<FetchCertificate> = (observation) => fetchGiven(certificatesOf(observation));

export const awaitCertificate = (observation: Observation): Decision | undefined =>
  awaitRollover(certificatesOf(observation));
