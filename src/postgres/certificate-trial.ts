import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { duplexPair } from 'node:stream';
import { connect, createSecureContext, type DetailedPeerCertificate, TLSSocket } from 'node:tls';
import type { KeyPair } from './certificates.ts';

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

function inWords({ code = '', message }: NodeJS.ErrnoException): string {
  if (UNTRUSTED.test(code)) return 'tls.crt and its intermediates do not lead to a root in ca.crt';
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

/**
 * Serves the certificate to a client in memory, and gives the chain up to the root that the client trusted. It throws
 * where a replica would refuse its primary. With no `ca`, the client trusts the public ones.
 */
export function tryCertificate(pair: KeyPair, ca?: string): Promise<X509Certificate[]> {
  return handshake(pair, ca).catch((error: NodeJS.ErrnoException) => Promise.reject(new Error(inWords(error))));
}
