import 'reflect-metadata';
import { createPrivateKey, KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import { DAY } from './time.ts';

export interface KeyPair {
  certificate: string;
  key: string;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

async function create(
  commonName: string,
  [now, days]: [number, number],
  extensions: x509.Extension[],
  ca?: KeyPair,
): Promise<KeyPair> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const issuer = ca && new x509.X509Certificate(ca.certificate);
  const der = ca && createPrivateKey(ca.key).export({ type: 'pkcs8', format: 'der' });
  const subject = [{ CN: [commonName] }];
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer?.subjectName ?? subject,
    // An hour back, for clocks that are behind.
    notBefore: new Date(now - DAY / 24),
    notAfter: new Date(now + days * DAY),
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey: der ? await webcrypto.subtle.importKey('pkcs8', der, ALGORITHM, false, ['sign']) : keys.privateKey,
    // Python 3.13, which Patroni runs on, insists on key usages and key identifiers.
    extensions: [
      ...extensions,
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(issuer?.publicKey ?? keys.publicKey),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { certificate: `${certificate.toString('pem')}\n`, key };
}

export function createCA(commonName: string, now: number): Promise<KeyPair> {
  return create(
    commonName,
    [now, 3650],
    [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
    ],
  );
}

/** A server's certificate if it has DNS names, and a client's if not. */
export function issue(ca: KeyPair, commonName: string, now: number, dnsNames: string[] = []): Promise<KeyPair> {
  const isServer = dnsNames.length > 0;
  const alternativeNames = dnsNames.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));
  const extensions = [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    // An etcd server is also its peers' client, with the same certificate.
    new x509.ExtendedKeyUsageExtension([
      x509.ExtendedKeyUsage.clientAuth,
      ...(isServer ? [x509.ExtendedKeyUsage.serverAuth] : []),
    ]),
    ...(isServer ? [new x509.SubjectAlternativeNameExtension(alternativeNames)] : []),
  ];
  return create(commonName, [now, 365], extensions, ca);
}
