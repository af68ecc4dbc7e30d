import { expect } from 'vitest';
import { authority } from '../../support/pki.ts';
import { allServe, fingerprintOf, servedTo } from '../support/certificates.ts';
import { eventually } from '../support/kube.ts';
import { POOLED } from '../support/pooled.ts';
import { test } from '../support/sandbox.ts';
import { putSecret } from '../support/secrets.ts';

test("the user's certificate is served and renewed with no restart, and a bad one changes nothing", async ({
  create,
  namespace,
}) => {
  const theirs = await authority('theirs');
  const hosts = [`*.${namespace}.svc`, 'db.example.org'];
  const [first, second] = [await theirs.secretFor(hosts), await theirs.secretFor(hosts)];
  await putSecret(namespace, 'mine', first);
  const db = await create({
    ...POOLED,
    poolers: [{ name: 'pooler', instances: 1 }],
    tls: { secretName: 'mine', dnsNames: ['db.example.org'] },
  });
  const { primary } = await db.ready();
  const pods = await db.incarnations();
  await db.query('SELECT 1');
  const options = await db.connectionOptions();
  expect(await servedTo({ ...options, ssl: { ca: theirs.root.certificate, servername: 'db.example.org' } })).toBe(
    fingerprintOf(first['tls.crt']),
  );
  const { uri, 'ca.crt': ca } = await db.secret();
  await db.exec(primary, ['tee', '/tmp/ca.crt'], ca);
  expect(await db.psql(primary, 'SELECT user', uri.replace('require', 'verify-full&sslrootcert=/tmp/ca.crt'))).toBe(
    'app',
  );

  // Whoever can get a certificate from that CA must not be able to replicate with it.
  const impostor = await theirs.secretFor([], { name: 'howdah_replication' });
  const ssl = { ...options.ssl, cert: impostor['tls.crt'], key: impostor['tls.key'] };
  const login = { host: (await db.pod(primary)).status.podIP, user: 'howdah_replication', database: 'postgres', ssl };
  await expect(db.queryOnce('SELECT 1', 'rw', login)).rejects.toThrow(/unknown ca|ECONNRESET|terminated/);

  await putSecret(namespace, 'mine', { ...second, 'tls.key': first['tls.key'] });
  await db.shows({ Stalled: 'True', step: expect.stringContaining('mine is refused: tls.crt does not match tls.key') });
  await allServe(db, first['tls.crt']);
  await putSecret(namespace, 'mine', second);
  await allServe(db, second['tls.crt']);
  await db.psql(primary, 'SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_replication');
  await eventually(async () =>
    expect(await db.psql(primary, 'SELECT state FROM pg_stat_replication')).toBe('streaming'),
  );
  await db.ready();
  expect(await db.incarnations()).toEqual(pods);
});
