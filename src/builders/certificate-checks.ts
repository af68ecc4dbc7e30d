import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { Cluster } from '../api/cluster.ts';
import { memoize } from '../api/memoize.ts';
import { type Live, secretText } from '../api/objects.ts';
import { services } from './services.ts';
import { SERVED_KEYS } from './tls-secrets.ts';

type Secret = Live<'Secret'> | undefined;

const RENEW_BEFORE_MS = 30 * 24 * 3600 * 1000;

export function serverNames(cluster: Cluster): string[] {
  const { namespace, settings } = cluster;
  const domains = ['', `.${namespace}`, `.${namespace}.svc`, `.${namespace}.svc.${settings.clusterDomain}`];
  const hosts = services(cluster).map(({ metadata }) => metadata.name);
  return [...hosts.flatMap((host) => domains.map((domain) => host + domain)), 'localhost'];
}

/** The certificate under that name, if it matches its key. */
function withKey(secret: Live<'Secret'>, name: string): X509Certificate | undefined {
  try {
    const certificate = new X509Certificate(secretText(secret, `${name}.crt`));
    return certificate.checkPrivateKey(createPrivateKey(secretText(secret, `${name}.key`))) ? certificate : undefined;
  } catch {
    return undefined;
  }
}

const issuerIn = memoize((ca: Live<'Secret'>) => withKey(ca, 'ca'));

/** The server's and the client's, if the CA beside them issued both. */
const leavesIn = memoize((tls: Live<'Secret'>): X509Certificate[] => {
  const leaves = ['tls', 'replication'].flatMap((name) => withKey(tls, name) ?? []);
  const { publicKey } = new X509Certificate(secretText(tls, 'ca.crt'));
  return leaves.length === 2 && leaves.every((leaf) => leaf.verify(publicKey)) ? leaves : [];
});

const lasts = (certificate: X509Certificate, now: number): boolean =>
  Date.parse(certificate.validTo) - now > RENEW_BEFORE_MS;

export function isUsableCA(ca: Secret, now: number): boolean {
  const issuer = ca && issuerIn(ca);
  return !!issuer?.ca && lasts(issuer, now);
}

export function areUsableCertificates(cluster: Cluster, ca: Secret, tls: Secret, now: number): boolean {
  if (!tls || !isUsableCA(ca, now) || secretText(ca, 'ca.crt') !== secretText(tls, 'ca.crt')) return false;
  const leaves = leavesIn(tls);
  const named = new Set(leaves[0]?.subjectAltName?.split(', '));
  return leaves.every((leaf) => lasts(leaf, now)) && serverNames(cluster).every((name) => named.has(`DNS:${name}`));
}

const hasClient = memoize((pooler: Live<'Secret'>): boolean => !!withKey(pooler, 'client'));

/** The poolers' own is issued anew with each of the server's, and so lasts as long. */
export function arePoolersCurrent(pooler: Secret, tls: Secret): boolean {
  return !!pooler && hasClient(pooler) && SERVED_KEYS.every((key) => secretText(pooler, key) === secretText(tls, key));
}
