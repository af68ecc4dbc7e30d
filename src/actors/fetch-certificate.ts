import type { Complaint } from '../api/backup-status.ts';
import { names } from '../api/names.ts';
import { timestamp } from '../api/time.ts';
import { serverNames } from '../builders/certificate-checks.ts';
import { certificateRequest } from '../builders/certificate-request.ts';
import { secret } from '../builders/child.ts';
import { isRefused, messageOf } from '../kube/connection.ts';
import { tryCertificate } from '../postgres/certificate-trial.ts';
import { type Actor, done, Refusal, type Tools } from './actor.ts';
import { ensureOptional, removeIfOurs } from './optional-kinds.ts';
import { readSecret } from './user-secrets.ts';
import { writeSecret } from './write-secret.ts';
import { updateStatus } from './write-status.ts';

/** Only a certificate that works is copied, so the last one that did is served meanwhile. */
async function copy(name: string, hosts: string[], tools: Tools): Promise<void> {
  const { cluster } = tools.observation;
  const source = await readSecret(tools, name);
  const [certificate, key, ca] = [source.required('tls.crt'), source.required('tls.key'), source.optional('ca.crt')];
  const refuse = (why: string): never => {
    throw new Refusal('BadCertificate', `the Secret ${name} is refused: ${why}`);
  };
  const chain = await tryCertificate({ certificate, key }, ca).catch((error: unknown) => refuse(messageOf(error)));
  const missing = hosts.find((host) => !chain[0]?.checkHost(host));
  if (missing) refuse(`its certificate is not for ${missing}`);
  const texts = {
    // With the intermediates, wherever they stood, since clients get the root alone.
    'tls.crt': chain.slice(0, Math.max(chain.length - 1, 1)).join(''),
    'tls.key': `${key}\n`,
    'ca.crt': String(chain.at(-1)),
    expires: timestamp(Math.min(...chain.map(({ validTo }) => Date.parse(validTo)))),
  };
  await writeSecret(secret(cluster, names.givenSecret(cluster.name), texts, { disposable: true }), tools);
}

async function request(tools: Tools): Promise<void> {
  const { cluster } = tools.observation;
  const name = names.issued(cluster.name);
  const live = await ensureOptional(certificateRequest(cluster), tools);
  if (!live) throw new Refusal('NoCertManager', 'tls.issuerRef needs cert-manager, which is not installed');
  const { conditions = [] } = (live.status ?? {}) as { conditions?: Record<string, string>[] };
  const said = (type: string): string | undefined =>
    conditions.find((each) => each.type === type && each.status === 'False')?.message;
  const notIssued = (why: string): Refusal =>
    new Refusal('CertificateNotIssued', `cert-manager has not issued the Certificate ${name}: ${why}`);
  await copy(name, serverNames(cluster), tools).catch((error: unknown) => {
    throw error instanceof Refusal ? notIssued(said('Issuing') ?? said('Ready') ?? error.message) : error;
  });
  const failedRenewal = said('Issuing');
  if (failedRenewal) throw notIssued(failedRenewal);
}

function asProblem(error: unknown): Complaint {
  if (!(error instanceof Refusal) && !isRefused(error)) throw error;
  return { cause: error instanceof Refusal ? error.code : 'Refused', message: messageOf(error) };
}

export const fetchCertificate: Actor<'FetchCertificate'> = async ({ version }, tools) => {
  const { name, spec, status } = tools.observation.cluster;
  const { secretName, issuerRef, dnsNames } = spec.tls;
  if (!issuerRef && status.certificate?.version !== version) {
    await removeIfOurs({ kind: 'Certificate', name: names.issued(name) }, tools);
    await removeIfOurs({ kind: 'Secret', name: names.issued(name) }, tools);
  }
  if (!secretName && !issuerRef) {
    await removeIfOurs({ kind: 'Secret', name: names.givenSecret(name) }, tools);
    await updateStatus({ certificate: undefined }, tools);
    return done;
  }
  const fetching = secretName ? copy(secretName, dnsNames, tools) : request(tools);
  await updateStatus({ certificate: { version, problem: await fetching.then(() => undefined, asProblem) } }, tools);
  return done;
};
