import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

const DAY = 24 * 3600 * 1000;

/** As another CA would make it: RSA, and with none of the extensions that Python insists on. */
export async function certificate(name, { issuer, dnsNames, days = 90, bits = 2048, usage, keys: given } = {}) {
  const algorithm = {
    name: 'RSASSA-PKCS1-v1_5',
    hash: 'SHA-256',
    modulusLength: bits,
    publicExponent: new Uint8Array([1, 0, 1]),
  };
  const keys = given ?? (await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']));
  const made = await x509.X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: `CN=${issuer?.name ?? name}`,
    notBefore: new Date(Date.now() - 2 * DAY),
    notAfter: new Date(Date.now() + days * DAY),
    signingAlgorithm: algorithm,
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    extensions: [
      new x509.BasicConstraintsExtension(!dnsNames),
      ...(dnsNames?.length
        ? [
            new x509.SubjectAlternativeNameExtension(
              dnsNames.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
            ),
          ]
        : []),
      ...(usage ? [new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage[usage]])] : []),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs1', format: 'pem' });
  return { name, keys, key, certificate: `${made.toString('pem')}\n` };
}

/** A root and an intermediate. `secretFor` gives the keys of a TLS Secret. */
export async function authority(name) {
  const root = await certificate(name);
  const issuer = await certificate(`${name} intermediate`, { issuer: root });
  const secretFor = async (dnsNames, { name: subject = 'server', ...more } = {}) => {
    const leaf = await certificate(subject, { issuer, dnsNames, ...more });
    return { 'tls.crt': leaf.certificate + issuer.certificate, 'tls.key': leaf.key, 'ca.crt': root.certificate };
  };
  return { root, issuer, secretFor };
}
