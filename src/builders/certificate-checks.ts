import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { Cluster } from '../api/cluster.ts';
import { type Live, secretText } from '../api/objects.ts';
import { services } from './services.ts';

type Secret = Live<'Secret'> | undefined;

const RENEW_BEFORE_MS = 30 * 24 * 3600 * 1000;

export function serverNames(cluster: Cluster): string[] {
  const { namespace, settings } = cluster;
  const domains = ['', `.${namespace}`, `.${namespace}.svc`, `.${namespace}.svc.${settings.clusterDomain}`];
  const hosts = services(cluster).map(({ metadata }) => metadata.name);
  return [...hosts.flatMap((host) => domains.map((domain) => host + domain)), 'localhost'];
}

/** The certificate under that name, if it matches its key and is not about to expire. */
function usable(secret: Secret, name: string, now: number): X509Certificate | undefined {
  try {
    const certificate = new X509Certificate(secretText(secret, `${name}.crt`));
    const matches = certificate.checkPrivateKey(createPrivateKey(secretText(secret, `${name}.key`)));
    return matches && Date.parse(certificate.validTo) - now > RENEW_BEFORE_MS ? certificate : undefined;
  } catch {
    return undefined;
  }
}

export function isUsableCA(ca: Secret, now: number): boolean {
  return usable(ca, 'ca', now)?.ca === true;
}

export function areUsableCertificates(cluster: Cluster, ca: Secret, tls: Secret, now: number): boolean {
  const [issuer, server, client] = [usable(ca, 'ca', now), usable(tls, 'tls', now), usable(tls, 'replication', now)];
  if (!issuer || !server || !client || secretText(ca, 'ca.crt') !== secretText(tls, 'ca.crt')) return false;
  const named = new Set(server.subjectAltName?.split(', '));
  return (
    [server, client].every((leaf) => leaf.verify(issuer.publicKey)) &&
    serverNames(cluster).every((name) => named.has(`DNS:${name}`))
  );
}
