import type { EnsureCertificates } from '../../../actors/postgres/certificates/ensure-certificates.ts';
import type { FetchCertificate } from '../../../actors/postgres/certificates/fetch-certificate.ts';
import type { Live } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import { secret } from '../../../builders/common/child.ts';
import { matchesSecret } from '../../../builders/common/drift.ts';
import { caStep, type TLSStep, tlsStep } from '../../../builders/postgres/certificates/certificate-checks.ts';
import {
  CA_KEYS,
  settlesAtOf,
  textsOf,
  TLS_KEYS,
  tlsSecret,
  tlsSecretsOf,
} from '../../../builders/postgres/certificates/tls-secrets.ts';
import { serverNames } from '../../../builders/postgres/endpoints.ts';
import { digest } from '../../../lib/digest.ts';
import { memoize, memoizeLast } from '../../../lib/memoize.ts';
import { SECOND } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent } from '../../common/decisions.ts';
import { pollEvery } from '../../common/polling.ts';
import type { Rule } from '../types.ts';

/** The user's Secret is not watched, so a renewed one is noticed within this. */
const HEALTHY_POLL_MS = 30 * SECOND;
const FAILING_POLL_MS = 10 * SECOND;

const REASONS: Record<Exclude<TLSStep, 'wait'>, string> = {
  replace: 'Issuing certificates',
  trust: 'Trusting a new CA, beside the old',
  issue: 'Renewing the certificates',
  distrust: 'No longer trusting the old CA',
};

const stepOf = memoize((observation: Observation) =>
  tlsStep(observation.cluster, tlsSecretsOf(observation), observation.now),
);

/** Of what the spec says of the user's certificate, if it names one. */
function wantedVersion(cluster: Cluster): string | undefined {
  const { tls, inheritedMetadata } = cluster.spec;
  return tls.secretName || tls.issuerRef ? digest([tls, serverNames(cluster), inheritedMetadata]) : undefined;
}

const isFetched = ({ cluster }: Observation): boolean => cluster.status.certificate?.version === wantedVersion(cluster);

const areSecretsInForce = memoizeLast(
  (cluster: Cluster, ca?: Live<'Secret'>, tls?: Live<'Secret'>): boolean =>
    matchesSecret(secret(cluster, names.caSecret(cluster.name), textsOf(ca, CA_KEYS)), ca) &&
    matchesSecret(tlsSecret(cluster, textsOf(tls, TLS_KEYS), settlesAtOf(tls)), tls),
);

export const certificates: Rule<EnsureCertificates> = (observation) => {
  const { cluster, now } = observation;
  const { ca, tls } = tlsSecretsOf(observation);
  // So that the first pods start with the user's certificate.
  if (!tls && !isFetched(observation)) return undefined;
  const step = stepOf(observation);
  const due = step === 'wait' ? undefined : step;
  if (!due && !caStep(ca, now) && areSecretsInForce(cluster, ca, tls)) return undefined;
  const reason = REASONS[due ?? 'replace'];
  const events = due && due !== 'replace' ? normalEvent('Certificates', reason) : [];
  return { reason, command: { type: 'EnsureCertificates', subject: names.tlsSecret(cluster.name), events } };
};

export const givenCertificate: Rule<FetchCertificate> = (observation) => {
  const { cluster } = observation;
  const { given } = tlsSecretsOf(observation);
  const version = wantedVersion(cluster);
  if (!version && !cluster.status.certificate && !given) return undefined;
  const issued = childOf(observation, 'Secret', names.issued(cluster.name));
  const poll = { key: 'certificate', version: digest([version, ...[given, issued].map((each) => each?.metadata)]) };
  const everyMs = cluster.status.certificate?.problem ? FAILING_POLL_MS : HEALTHY_POLL_MS;
  return pollEvery(observation, poll, everyMs, { type: 'FetchCertificate', version }, 'Reading the certificate');
};

export function awaitCertificate(observation: Observation): Decision | undefined {
  if (!isFetched(observation)) return { reason: 'Reading the certificate' };
  const until = settlesAtOf(tlsSecretsOf(observation).tls);
  return stepOf(observation) === 'wait'
    ? { reason: `Waiting until ${until} for pods and clients to trust the new CA, before it is used` }
    : undefined;
}

/** It keeps the cluster from being Ready, and holds up nothing. */
export function certificateProblem({ cluster }: Observation): ReportedProblem | undefined {
  const { cause, message } = cluster.status.certificate?.problem ?? {};
  if (!cause) return undefined;
  return { cause, stalled: cause !== 'CertificateNotIssued', reason: `The certificate is not in force: ${message}` };
}
