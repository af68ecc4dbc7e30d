import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { duplexPair } from 'node:stream';
import { connect, createSecureContext, type DetailedPeerCertificate, rootCertificates, TLSSocket } from 'node:tls';
import { pemsIn } from '../../../builders/common/certificates/certificate-checks.ts';
import type { KeyPair } from '../../../lib/x509.ts';

/** As the image's OpenSSL is set up: no RSA key under 2048 bits, and no SHA-1. */
const ciphers = 'DEFAULT:@SECLEVEL=2';

const REASONS: Record<string, string> = {
  ERR_OSSL_X509_KEY_VALUES_MISMATCH: 'tls.crt does not match tls.key',
  ERR_OSSL_X509_KEY_TYPE_MISMATCH: 'tls.crt does not match tls.key',
  ERR_OSSL_PEM_NO_START_LINE: 'tls.crt is not PEM',
  ERR_OSSL_UNSUPPORTED: 'tls.key is not a private key in PEM',
  ERR_OSSL_BAD_DECRYPT: 'tls.key is encrypted',
};
const UNTRUSTED = /^UNABLE_TO_(GET|VERIFY)|SELF_SIGNED/;

function whyUntrusted(ca?: string): string {
  if (!ca) return 'it has no ca.crt, and tls.crt does not lead to a public CA. Add the root certificate as ca.crt';
  const hasRoot = pemsIn(ca)
    .map((pem) => new X509Certificate(pem))
    .some(({ subject, issuer }) => subject === issuer);
  return hasRoot || pemsIn(ca).length === 0
    ? 'tls.crt and its intermediates do not lead to a root in ca.crt'
    : 'ca.crt holds only an intermediate, which clients do not trust alone. Add its root to ca.crt';
}

function inWords({ code = '', message }: NodeJS.ErrnoException, ca?: string): string {
  if (UNTRUSTED.test(code)) return whyUntrusted(ca);
  return REASONS[code] ?? message.replace(/^error:.*::/, '');
}

async function handshake({ certificate, key }: KeyPair, ca?: string): Promise<X509Certificate[]> {
  const secureContext = createSecureContext({ cert: certificate, key, ciphers });
  const [near, far] = duplexPair();
  const server = new TLSSocket(far as Socket, { isServer: true, secureContext });
  const client = connect({ socket: near, ca, ciphers, checkServerIdentity: () => undefined });
  server.on('error', (error) => client.destroy(error));
  try {
    await once(client, 'secureConnect', { signal: AbortSignal.timeout(10_000) });
    const chain = new Set<DetailedPeerCertificate>([client.getPeerCertificate(true)]);
    for (const { issuerCertificate } of chain) if (issuerCertificate) chain.add(issuerCertificate);
    return [...chain].map(({ raw }) => new X509Certificate(raw));
  } finally {
    client.destroy();
    server.destroy();
  }
}

/** What was sent may go on past the root that was trusted, as a cross-signed chain does. */
function cutAtRoot(sent: X509Certificate[], anchors: readonly string[]): X509Certificate[] {
  const roots = anchors
    .map((pem) => new X509Certificate(pem))
    .filter((root) => root.subject === root.issuer && Date.parse(root.validTo) > Date.now());
  for (const [index, certificate] of sent.entries()) {
    const root = roots.find(
      ({ subject, publicKey }) => subject === certificate.issuer && certificate.verify(publicKey),
    );
    if (root) return [...sent.slice(0, index + 1), root];
  }
  return sent;
}

export interface Proven {
  /** The certificate and its intermediates, wherever they stood. */
  chain: X509Certificate[];
  root: X509Certificate;
}

/**
 * Serves the certificate to a client in memory, and then once more with only what it needs. It throws where a replica
 * would refuse its primary. With no `ca`, the client trusts the public ones.
 */
export async function tryCertificate(pair: KeyPair, ca?: string): Promise<Proven> {
  try {
    const chain = cutAtRoot(await handshake(pair, ca), ca ? pemsIn(ca) : rootCertificates);
    const root = chain.pop() as X509Certificate;
    await handshake({ certificate: chain.join(''), key: pair.key }, String(root));
    return { chain, root };
  } catch (error) {
    throw new Error(inWords(error as NodeJS.ErrnoException, ca));
  }
}
