import { once } from 'node:events';
import { request } from 'node:https';
import { Certificate } from '@kubernetes-models/cert-manager/cert-manager.io/v1/Certificate';
import { describe, expect } from 'vitest';
import { authority } from '../../../support/pki.ts';
import { allServe, endWait, servedTo, trustedBy } from '../../support/certificates.ts';
import { installKind, removeKind } from '../../support/foreign-kinds.ts';
import { apply, eventually, patch } from '../../support/kube.ts';
import { PATIENT, POOLED } from '../../support/pooled.ts';
import { createCA, DAY } from '../../support/product.ts';
import { test } from '../../support/sandbox.ts';
import { secretTexts } from '../../support/secrets.ts';

describe('certificates', () => {
  test('a CA that is about to expire is replaced, and no login that verifies in full fails', async ({
    create,
    namespace,
    startWriter,
  }) => {
    const db = await create({ ...POOLED, tls: { dnsNames: ['db.example.org'] } });
    await db.ready();
    const [writer, pods] = [await startWriter(db, PATIENT), await db.incarnations()];
    const { ssl, ...options } = await db.connectionOptions();
    const before = await servedTo({ ...options, ssl: { ...ssl, servername: 'db.example.org' } });

    const old = await secretTexts(namespace, 'db.tls');
    const ageing = await createCA('ageing', Date.now() - 3640 * DAY);
    await patch('Secret', namespace, 'db.ca', { stringData: { 'ca.crt': ageing.certificate, 'ca.key': ageing.key } });
    await db.shows({ step: expect.stringMatching(/for pods and clients to trust the new CA/), Available: 'True' });
    const failures = [];
    const addresses = (await db.children('Pod')).map(({ status }) => status.podIP);
    await eventually(async () => {
      const login = { ...(await db.connectionOptions()), connectionTimeoutMillis: 20_000 };
      const served = await Promise.all(
        addresses.map((host) => servedTo({ ...login, host }).catch((error) => failures.push(error.message))),
      );
      expect(served).not.toContain(before);
    });
    expect(failures).toEqual([]);

    await endWait(db);
    await eventually(async () => expect(await trustedBy(db)).toBe(1));
    expect((await db.secret())['ca.crt']).not.toContain(ageing.certificate);
    await allServe(db, (await secretTexts(namespace, 'db.tls'))['tls.crt']);
    const [{ status: member }] = (await db.children('Pod')).filter(({ metadata }) => metadata.name === 'db-1-0');
    const reload = (texts) => {
      const login = { cert: texts['replication.crt'], key: texts['replication.key'], rejectUnauthorized: false };
      return once(
        request(`https://${member.podIP}:8008/reload`, { method: 'POST', agent: false, ...login }).end(),
        'response',
      );
    };
    await eventually(() => expect(reload(old)).rejects.toThrow(/unknown ca|hang up|ECONNRESET|EPIPE/), 60);
    await eventually(async () =>
      expect((await reload(await secretTexts(namespace, 'db.tls')))[0].resume().statusCode).toBe(202),
    );
    expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
    await db.shows({ Ready: 'True', Redundant: 'True' });
    expect([await writer.lostRows(), writer.errors, await db.incarnations()]).toEqual([[], 0, pods]);
  });

  test('cert-manager is asked for one, and status says when it is missing or issues none', async ({
    create,
    namespace,
  }) => {
    await removeKind('cert-manager.io', 'Certificate');
    const db = await create({ instances: 1, tls: { issuerRef: { name: 'vault' }, dnsNames: ['db.example.org'] } });
    await db.shows({ Available: 'True', Stalled: 'True', step: expect.stringMatching(/needs cert-manager/) });
    await db.query('SELECT 1');

    await installKind('cert-manager.io', 'Certificate');
    await db.shows({ Ready: 'False', step: expect.stringMatching(/has not issued the Certificate db.issued/) });
    const asked = await db.get('Certificate', 'db.issued');
    new Certificate(asked).validate();
    const { issuerRef, dnsNames, secretName, secretTemplate } = asked.spec;
    expect(issuerRef).toEqual({ name: 'vault', kind: 'Issuer', group: 'cert-manager.io' });
    expect(dnsNames).toEqual(expect.arrayContaining(['db.example.org', `db-ro.${namespace}.svc`]));
    const report = (condition) => patch('Certificate', namespace, 'db.issued', { status: { conditions: [condition] } });
    await report({ type: 'Issuing', status: 'False', message: 'the issuer is sealed' });
    await db.shows({ step: expect.stringMatching(/has not issued.*the issuer is sealed/) });

    // The test does cert-manager's part.
    const stringData = await (await authority('vault')).secretFor(dnsNames);
    await report({ type: 'Ready', status: 'True' });
    await apply({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: secretName, namespace, ...secretTemplate },
      stringData,
    });
    await eventually(async () => expect(await trustedBy(db)).toBe(2));
    await endWait(db);
    await allServe(db, stringData['tls.crt']);
    await db.ready();

    await report({ type: 'Ready', status: 'False', message: 'it was issued by another issuer' });
    await db.shows({ Ready: 'False', step: expect.stringMatching(/has not issued.*by another issuer/) });

    await db.edit({ tls: { issuerRef: null, secretName: 'absent' } });
    await db.shows({ Stalled: 'True', step: expect.stringMatching(/the Secret absent does not exist/) });
    expect([await db.get('Certificate', 'db.issued'), await db.get('Secret', secretName)]).toEqual([
      undefined,
      undefined,
    ]);
    await allServe(db, stringData['tls.crt']);
    await db.change({ tls: null });
    await allServe(db, (await secretTexts(namespace, 'db.tls'))['member.crt']);
    expect(await db.get('Secret', 'db.given')).toBeUndefined();
  });
});
