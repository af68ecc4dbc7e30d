import { expect, test } from 'vitest';
import { areUsableCertificates, isUsableCA, serverNames } from '../../src/builders/certificate-checks.ts';
import { secret } from '../../src/builders/child.ts';
import { createCA, issue } from '../../src/postgres/certificates.ts';
import { clusterOf } from '../support/world.ts';

const DAY = 24 * 3600 * 1000;
const cluster = clusterOf();
const [ca, otherCA] = [await createCA('one'), await createCA('one')];
const caSecret = secret(cluster, 'db.ca', { 'ca.crt': ca.certificate, 'ca.key': ca.key });

async function tlsSecret({ issuer = ca, dnsNames = serverNames(cluster), ...overrides } = {}) {
  const [server, client] = [await issue(issuer, 'db-rw', dnsNames), await issue(issuer, 'howdah_replication')];
  const texts = { 'ca.crt': ca.certificate, 'tls.crt': server.certificate, 'tls.key': server.key };
  return secret(cluster, 'db.tls', {
    ...texts,
    'replication.crt': client.certificate,
    'replication.key': client.key,
    ...overrides,
  });
}

test('certificates are good until a month before they expire', async () => {
  const tls = await tlsSecret();
  expect([0, 330, 340].map((days) => areUsableCertificates(cluster, caSecret, tls, Date.now() + days * DAY))).toEqual([
    true,
    true,
    false,
  ]);
});

test.each([
  ['another issuer', { issuer: otherCA }],
  ['a missing name', { dnsNames: ['db-rw'] }],
  ['the wrong key', { 'tls.key': ca.key }],
  ['garbage', { 'replication.crt': 'garbage' }],
])('%s calls for new certificates', async (_, fault) => {
  expect(areUsableCertificates(cluster, caSecret, await tlsSecret(fault), Date.now())).toBe(false);
});

test('a CA needs its own key', () => {
  expect(isUsableCA(caSecret, Date.now())).toBe(true);
  expect(isUsableCA(secret(cluster, 'db.ca', { 'ca.crt': ca.certificate, 'ca.key': otherCA.key }), Date.now())).toBe(
    false,
  );
});
