import { childNames } from '../../../api/common/child-names.ts';
import { type CommonCluster, uniqueNameOf } from '../../../api/common/cluster.ts';
import { type Manifest, secretText } from '../../../api/common/objects.ts';
import {
  caStep,
  memberNames,
  pemsIn,
  SETTLE_MS,
  tlsStep,
  usableGiven,
  wantedTrust,
} from '../../../builders/common/certificates/certificate-checks.ts';
import {
  BUNDLES,
  CA_KEYS,
  type CertifiedCluster,
  type Secret,
  settlesAtOf,
  type Texts,
  textsOf,
  tlsKeysOf,
  tlsSecret,
  type TLSSecrets,
} from '../../../builders/common/certificates/tls-secrets.ts';
import { secret } from '../../../builders/common/child.ts';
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

export async function nextCA(cluster: CommonCluster, ca: Secret, now: number): Promise<Manifest> {
  // Each has a name of its own, since some clients only try the first CA of a name.
  const create = (): Promise<KeyPair> => createCA(`${cluster.name} CA ${now}`, now);
  const after = {
    create: async () => filed('ca', await create()),
    prepare: async () => ({ ...textsOf(ca, CA_KEYS), ...filed('next', await create()) }),
    succeed: () => filed('ca', pairIn(ca, 'next')),
    none: () => textsOf(ca, CA_KEYS),
  };
  return secret(cluster, childNames.caSecret(uniqueNameOf(cluster)), await after[caStep(ca, now) ?? 'none']());
}

async function leaves(cluster: CertifiedCluster, secrets: TLSSecrets, now: number): Promise<Texts> {
  const [issuer, given] = [pairIn(secrets.ca, 'ca'), usableGiven(secrets, now)];
  const member = await issue(issuer, cluster.commonName, now, memberNames(cluster));
  const texts = { ...filed('member', member), ...filed('tls', given ? pairIn(given, 'tls') : member) };
  for (const [name, role] of Object.entries(cluster.engine.certificateLogins))
    Object.assign(texts, filed(name, await issue(issuer, role, now)));
  return texts;
}

export async function nextTLS(cluster: CertifiedCluster, secrets: TLSSecrets, now: number): Promise<Manifest> {
  const step = tlsStep(cluster, secrets, now);
  const texts = textsOf(secrets.tls, tlsKeysOf(cluster.engine));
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
