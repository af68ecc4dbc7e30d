import { X509Certificate } from 'node:crypto';
import pg from 'pg';
import { expect } from 'vitest';
import { ONE_ATTEMPT } from './database.ts';
import { eventually, patch } from './kube.ts';
import { secretTexts } from './secrets.ts';

export const fingerprintOf = (pem) => new X509Certificate(pem).fingerprint256;

export const trustedBy = async (db) => (await db.secret())['ca.crt'].match(/BEGIN CERTIFICATE/g).length;

/** Logs in, verifying in full, and gives the fingerprint of the server's certificate. */
export async function servedTo(options) {
  const client = new pg.Client({ ...options, ...ONE_ATTEMPT }).on('error', () => undefined);
  await client.connect();
  const { fingerprint256 } = client.connection.stream.getPeerCertificate();
  await client.end();
  return fingerprint256;
}

/** Waits until every instance and pooler serves it. */
export function allServe(db, pem) {
  return eventually(async () => {
    const options = await db.connectionOptions();
    for (const { status } of await db.children('Pod'))
      expect(await servedTo({ ...options, host: status.podIP })).toBe(fingerprintOf(pem));
  });
}

export const endWait = (db) =>
  patch('Secret', db.namespace, `${db.name}.tls`, { metadata: { annotations: { 'howdah.dev/settles-at': null } } });

/** Ends each wait of a change of the cluster's CA, until only the new one is trusted and served. */
export async function hurryRollover(db) {
  await eventually(async () => {
    await endWait(db);
    expect(await trustedBy(db)).toBe(1);
  });
  await allServe(db, (await secretTexts(db.namespace, `${db.name}.tls`))['tls.crt']);
}
