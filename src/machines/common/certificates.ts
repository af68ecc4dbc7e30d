import type { EnsureCertificates } from '../../actors/common/certificates/ensure-certificates.ts';
import type { FetchCertificate } from '../../actors/common/certificates/fetch-certificate.ts';
import { childNames } from '../../api/common/child-names.ts';
import { type CommonCluster, uniqueNameOf } from '../../api/common/cluster.ts';
import type { Live } from '../../api/common/objects.ts';
import {
  caStep,
  certificateDeadlines,
  type TLSStep,
  tlsStep,
} from '../../builders/common/certificates/certificate-checks.ts';
import {
  CA_KEYS,
  type CertificateNames,
  type CertifiedCluster,
  settlesAtOf,
  textsOf,
  tlsKeysOf,
  tlsSecret,
  type TLSSecrets,
} from '../../builders/common/certificates/tls-secrets.ts';
import { secret } from '../../builders/common/child.ts';
import { matchesSecret } from '../../builders/common/drift.ts';
import { digest } from '../../lib/digest.ts';
import { memoize, memoizeLast } from '../../lib/memoize.ts';
import { SECOND } from '../../lib/time.ts';
import { childOf, type CommonObservation, noteDeadline } from '../../observe/common/observation.ts';
import type { ReportedProblem } from '../cluster/progress.ts';
import type { Decision, RuleResult } from '../cluster/types.ts';
import { normalEvent } from './decisions.ts';
import { pollEvery } from './polling.ts';

/** The user's Secret is not watched, so a renewed one is noticed within this. */
const HEALTHY_POLL_MS = 30 * SECOND;
const FAILING_POLL_MS = 10 * SECOND;

const REASONS: Record<Exclude<TLSStep, 'wait'>, string> = {
  replace: 'Issuing certificates',
  trust: 'Trusting a new CA, beside the old',
  issue: 'Renewing the certificates',
  distrust: 'No longer trusting the old CA',
};

/** A cluster's certificates at one moment. An engine gives the same object for the same observation. */
export interface Certificates {
  observation: CommonObservation;
  cluster: CertifiedCluster;
  secrets: TLSSecrets;
}

const stepOf = memoize(({ cluster, secrets, observation }: Certificates) => tlsStep(cluster, secrets, observation.now));

const namesOf = ({ commonName, serverNames, addresses }: CertifiedCluster): CertificateNames => ({
  commonName,
  serverNames,
  addresses,
});

/** Of what the spec says of the user's certificate, if it names one. */
function wantedVersion(cluster: CertifiedCluster): string | undefined {
  const { tls, inheritedMetadata } = cluster.spec;
  return tls.secretName || tls.issuerRef ? digest([tls, cluster.serverNames, inheritedMetadata]) : undefined;
}

const isFetched = ({ cluster }: Certificates): boolean =>
  cluster.status.certificate?.version === wantedVersion(cluster);

const areSecretsInForce = memoizeLast(
  (cluster: CommonCluster, ca?: Live<'Secret'>, tls?: Live<'Secret'>): boolean =>
    matchesSecret(secret(cluster, childNames.caSecret(uniqueNameOf(cluster)), textsOf(ca, CA_KEYS)), ca) &&
    matchesSecret(tlsSecret(cluster, textsOf(tls, tlsKeysOf(cluster.engine)), settlesAtOf(tls)), tls),
);

export function renewCertificates(certificates: Certificates): Decision<EnsureCertificates> | undefined {
  const [{ cluster, now }, { ca, tls, copies = [] }] = [certificates.observation, certificates.secrets];
  // So that the first pods start with the user's certificate.
  if (!tls && !isFetched(certificates)) return undefined;
  for (const time of certificateDeadlines(certificates.cluster, certificates.secrets))
    noteDeadline(certificates.observation, time);
  const step = stepOf(certificates);
  const due = step === 'wait' ? undefined : step;
  if (!due && !caStep(ca, now) && areSecretsInForce(cluster, ca, tls)) return undefined;
  const reason = REASONS[due ?? 'replace'];
  const events = due && due !== 'replace' ? normalEvent('Certificates', reason) : [];
  const named = { names: namesOf(certificates.cluster), copies: copies.flatMap((copy) => copy?.metadata.name ?? []) };
  return {
    reason,
    command: { type: 'EnsureCertificates', subject: childNames.tlsSecret(uniqueNameOf(cluster)), events, ...named },
  };
}

export function fetchGiven({ observation, cluster, secrets: { given } }: Certificates): RuleResult<FetchCertificate> {
  const version = wantedVersion(cluster);
  if (!version && !cluster.status.certificate && !given) return undefined;
  const issued = childOf(observation, 'Secret', childNames.issued(uniqueNameOf(cluster)));
  const poll = { key: 'certificate', version: digest([version, ...[given, issued].map((each) => each?.metadata)]) };
  const everyMs = cluster.status.certificate?.problem ? FAILING_POLL_MS : HEALTHY_POLL_MS;
  return pollEvery(
    observation,
    poll,
    everyMs,
    { type: 'FetchCertificate', version, names: namesOf(cluster) },
    'Reading the certificate',
  );
}

export function awaitRollover(certificates: Certificates): Decision | undefined {
  if (!isFetched(certificates)) return { reason: 'Reading the certificate' };
  const until = settlesAtOf(certificates.secrets.tls);
  return stepOf(certificates) === 'wait'
    ? { reason: `Waiting until ${until} for pods and clients to trust the new CA, before it is used` }
    : undefined;
}

/** It keeps the cluster from being Ready, and holds up nothing. */
export function certificateProblem({ cluster }: CommonObservation): ReportedProblem | undefined {
  const { cause, message } = cluster.status.certificate?.problem ?? {};
  if (!cause) return undefined;
  return { cause, stalled: cause !== 'CertificateNotIssued', reason: `The certificate is not in force: ${message}` };
}
