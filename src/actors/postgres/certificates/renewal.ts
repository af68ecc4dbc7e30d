import { type Manifest, secretText } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { names, POOLER_ROLE, REPLICATION_ROLE } from '../../../api/postgres/names.ts';
import { secret } from '../../../builders/common/child.ts';
import {
  caStep,
  memberNames,
  pemsIn,
  SETTLE_MS,
  tlsStep,
  usableGiven,
  wantedTrust,
} from '../../../builders/postgres/certificates/certificate-checks.ts';
import {
  BUNDLES,
  CA_KEYS,
  type Secret,
  settlesAtOf,
  type Texts,
  textsOf,
  TLS_KEYS,
  tlsSecret,
  type TLSSecrets,
} from '../../../builders/postgres/certificates/tls-secrets.ts';
import { timestamp } from '../../../lib/time.ts';
import { createCA, issue, type KeyPair } from '../../../lib/x509.ts';

// The Secrets as they are after their next step, or as they are if none is due.

const filed = (name: string, { certificate, key }: KeyPair): Texts => ({
  [`${name}.crt`]: certificate,
  [`${name}.key`]: key,
});

const pairIn = (from: Secret, name: string): KeyPair => ({
  certificate: secretText(from, `${name}.crt`),
  key: secretText(from, `${name}.key`),
});

export async function nextCA(cluster: Cluster, ca: Secret, now: number): Promise<Manifest> {
  // Each has a name of its own, since some clients only try the first CA of a name.
  const create = (): Promise<KeyPair> => createCA(`${cluster.name} CA ${now}`, now);
  const after = {
    create: async () => filed('ca', await create()),
    prepare: async () => ({ ...textsOf(ca, CA_KEYS), ...filed('next', await create()) }),
    succeed: () => filed('ca', pairIn(ca, 'next')),
    none: () => textsOf(ca, CA_KEYS),
  };
  return secret(cluster, names.caSecret(cluster.name), await after[caStep(ca, now) ?? 'none']());
}

async function leaves(cluster: Cluster, secrets: TLSSecrets, now: number): Promise<Texts> {
  const [issuer, given] = [pairIn(secrets.ca, 'ca'), usableGiven(secrets, now)];
  const member = await issue(issuer, names.service(cluster.name, 'rw'), now, memberNames(cluster));
  return {
    ...filed('member', member),
    ...filed('tls', given ? pairIn(given, 'tls') : member),
    ...filed('replication', await issue(issuer, REPLICATION_ROLE, now)),
    ...filed('pooler', await issue(issuer, POOLER_ROLE, now)),
  };
}

export async function nextTLS(cluster: Cluster, secrets: TLSSecrets, now: number): Promise<Manifest> {
  const step = tlsStep(cluster, secrets, now);
  const texts = textsOf(secrets.tls, TLS_KEYS);
  const wanted = wantedTrust(secrets, now);
  let hasSurplus = false;
  for (const bundle of BUNDLES) {
    const kept = step === 'replace' || step === 'distrust' ? [] : pemsIn(texts[bundle] ?? '');
    const all = [...new Set([...kept, ...wanted[bundle]])];
    hasSurplus ||= all.some((pem) => !wanted[bundle].includes(pem));
    texts[bundle] = all.map((pem) => `${pem}\n`).join('');
  }
  if (step === 'replace' || step === 'issue') Object.assign(texts, await leaves(cluster, secrets, now));
  const mustSettle = step === 'trust' || (step === 'issue' && hasSurplus);
  return tlsSecret(cluster, texts, mustSettle ? timestamp(now + SETTLE_MS) : settlesAtOf(secrets.tls));
}
