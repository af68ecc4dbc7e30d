import { isIP } from 'node:net';
import { childNames } from '../../../api/common/child-names.ts';
import type { StatusProblem } from '../../../api/common/cluster-status.ts';
import { uniqueNameOf } from '../../../api/common/cluster.ts';
import { certificateRequest } from '../../../builders/common/certificates/certificate-request.ts';
import type { CertificateNames, CertifiedCluster } from '../../../builders/common/certificates/tls-secrets.ts';
import { secret } from '../../../builders/common/child.ts';
import { ApiError, isRefused } from '../../../kube/connection.ts';
import { messageOf } from '../../../lib/message.ts';
import { MINUTE, timestamp } from '../../../lib/time.ts';
import { type Command, type CommonActor, type CommonTools, done, Refusal } from '../actor.ts';
import { ensureOptional, removeIfOurs } from '../optional-kinds.ts';
import { readSecret } from '../read-secret.ts';
import { writeSecret } from '../write-secret.ts';
import { updateStatus } from '../write-status.ts';
import { tryCertificate } from './certificate-trial.ts';

const RENEWAL_MS = 15 * MINUTE;

interface CertificateStatus {
  conditions?: Record<string, string>[];
  renewalTime?: string;
}

/** Only a certificate that works is copied, so the last one that did is served meanwhile. */
async function copy(name: string, hosts: string[], tools: CommonTools): Promise<void> {
  const { cluster } = tools.observation;
  const source = await readSecret(tools, name);
  const [certificate, key, ca] = [source.required('tls.crt'), source.required('tls.key'), source.optional('ca.crt')];
  const refuse = (why: string): never => {
    throw new Refusal('BadCertificate', `the Secret ${name} is refused: ${why}`);
  };
  const { chain, root } = await tryCertificate({ certificate, key }, ca).catch((error: unknown) =>
    refuse(messageOf(error)),
  );
  const missing = hosts.find((host) => !(isIP(host) ? chain[0]?.checkIP(host) : chain[0]?.checkHost(host)));
  if (missing) refuse(`its certificate is not for ${missing}`);
  const texts = {
    'tls.crt': chain.join(''),
    'tls.key': `${key}\n`,
    'ca.crt': String(root),
    expires: timestamp(Math.min(...[...chain, root].map(({ validTo }) => Date.parse(validTo)))),
  };
  await writeSecret(secret(cluster, childNames.givenSecret(uniqueNameOf(cluster)), texts, { disposable: true }), tools);
}

async function request(cluster: CertifiedCluster, tools: CommonTools): Promise<void> {
  const name = childNames.issued(uniqueNameOf(cluster));
  const notIssued = (why: string): Refusal =>
    new Refusal('CertificateNotIssued', `cert-manager has not issued the Certificate ${name}: ${why}`);
  // Its webhook may be down, and the first pods wait for an answer from here.
  const live = await ensureOptional(certificateRequest(cluster), tools).catch((error: unknown) => {
    throw error instanceof ApiError && !isRefused(error) ? notIssued(error.message) : error;
  });
  if (!live) throw new Refusal('NoCertManager', 'tls.issuerRef needs cert-manager, which is not installed');
  const { conditions = [], renewalTime = '' } = (live.status ?? {}) as CertificateStatus;
  const said = (type: string): string | undefined =>
    conditions.find((each) => each.type === type && each.status === 'False')?.message;
  await copy(name, cluster.serverNames, tools).catch((error: unknown) => {
    throw error instanceof Refusal ? notIssued(said('Issuing') ?? said('Ready') ?? error.message) : error;
  });
  const isLate = tools.observation.now - Date.parse(renewalTime) > RENEWAL_MS;
  const stuck = said('Issuing') ?? said('Ready') ?? (isLate && `its renewal was due at ${renewalTime}`);
  if (stuck) throw notIssued(stuck);
}

function asProblem(error: unknown): StatusProblem {
  if (!(error instanceof Refusal) && !isRefused(error)) throw error;
  return { cause: error instanceof Refusal ? error.code : 'Refused', message: messageOf(error) };
}

export type FetchCertificate = Command<'FetchCertificate', { version?: string; names: CertificateNames }>;

export const FetchCertificate: CommonActor<FetchCertificate> = {
  type: 'FetchCertificate',
  run: async ({ version, names }, tools) => {
    const cluster = { ...tools.observation.cluster, ...names };
    const [name, { spec, status }] = [uniqueNameOf(cluster), cluster];
    const { secretName, issuerRef, dnsNames } = spec.tls;
    if (!issuerRef && status.certificate?.version !== version) {
      await removeIfOurs({ kind: 'Certificate', name: childNames.issued(name) }, tools);
      await removeIfOurs({ kind: 'Secret', name: childNames.issued(name) }, tools);
    }
    if (!secretName && !issuerRef) {
      await removeIfOurs({ kind: 'Secret', name: childNames.givenSecret(name) }, tools);
      await updateStatus({ certificate: undefined }, tools);
      return done;
    }
    const fetching = secretName ? copy(secretName, dnsNames, tools) : request(cluster, tools);
    await updateStatus({ certificate: { version, problem: await fetching.then(() => undefined, asProblem) } }, tools);
    return done;
  },
};
