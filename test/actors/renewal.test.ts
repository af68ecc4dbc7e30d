import { X509Certificate } from 'node:crypto';
import { expect, test } from 'vitest';
import { nextCA, nextTLS } from '../../src/actors/common/certificates/renewal.ts';
import { secretText } from '../../src/api/common/objects.ts';
import { caStep, expiryOf, pemsIn, tlsStep } from '../../src/builders/common/certificates/certificate-checks.ts';
import { textsOf } from '../../src/builders/common/certificates/tls-secrets.ts';
import { secret } from '../../src/builders/common/child.ts';
import { certified, TLS_KEYS } from '../../src/builders/postgres/certificates.ts';
import { DAY, MINUTE, timestamp } from '../../src/lib/time.ts';
import { authority, certificate } from '../support/pki.ts';
import { clusterOf } from '../support/world.ts';

const START = Date.now();
const clusterWith = (spec) => certified(clusterOf(spec, { status: { firstReadyAt: timestamp(START) } }));
const cluster = clusterWith({});

/** Takes the steps that are due at that moment, as the operator would. */
async function at(now, before = {}, of = cluster) {
  const [secrets, steps] = [{ ...before }, []];
  for (let round = 0; round < 6; round++) {
    const step = caStep(secrets.ca, now) ?? tlsStep(of, secrets, now);
    if (!step || step === 'wait') return { secrets, steps: step ? [...steps, step] : steps };
    steps.push(step);
    if (caStep(secrets.ca, now)) secrets.ca = await nextCA(of, secrets.ca, now);
    else secrets.tls = await nextTLS(of, secrets, now);
  }
  throw new Error(`no end of steps: ${steps.join(', ')}`);
}

function trusts(verifier, bundle, presenter, leaf) {
  const presented = new X509Certificate(pemsIn(secretText(presenter, `${leaf}.crt`)).at(-1));
  return pemsIn(secretText(verifier, bundle)).some((pem) => presented.verify(new X509Certificate(pem).publicKey));
}

/** A pod that still has the one Secret can talk with a pod that has the other. */
function expectCompatible(one, other) {
  for (const [a, b] of [
    [one, other],
    [other, one],
  ])
    expect([
      trusts(a, 'ca.crt', b, 'tls'),
      ...['member', 'replication', 'pooler'].map((leaf) => trusts(a, 'own-ca.crt', b, leaf)),
    ]).toEqual([true, true, true, true]);
}

async function follow(start, minutes) {
  let secrets = start;
  const taken = [];
  for (const minute of minutes) {
    const after = await at(START + minute * MINUTE, secrets);
    expectCompatible(secrets.tls, after.secrets.tls);
    taken.push(after.steps.join(' '));
    secrets = after.secrets;
  }
  return { secrets, taken };
}

const { secrets: fresh } = await at(START);

test('nothing expires in twelve years, and the next CA is trusted for months before it signs', async () => {
  let secrets = fresh;
  const days = {};
  for (let day = 10; day < 12 * 365; day += 10) {
    const now = START + day * DAY;
    const after = await at(now, secrets);
    expectCompatible(secrets.tls, after.secrets.tls);
    expect(Math.min(expiryOf(secrets.tls, 'tls'), expiryOf(secrets.ca, 'ca'))).toBeGreaterThan(now);
    for (const step of after.steps) days[step] ??= day;
    secrets = after.secrets;
  }
  expect(days).toEqual({ issue: 340, prepare: 3290, trust: 3290, succeed: 3620, distrust: 3630 });
});

test('a deleted CA is replaced in three steps, with a wait before the last two', async () => {
  const { secrets, taken } = await follow({ tls: fresh.tls }, [0, 1, 3, 4, 6]);
  expect(taken).toEqual(['create trust wait', 'wait', 'issue', '', 'distrust']);
  expect(trusts(secrets.tls, 'own-ca.crt', fresh.tls, 'replication')).toBe(false);
});

test("the user's CA verifies servers and never clients, and their certificate is given up when it expires", async () => {
  const texts = await (await authority('theirs')).secretFor(['db.example.org']);
  const given = secret(cluster, 'db.given', { ...texts, expires: timestamp(START + 10 * MINUTE) });
  const { secrets, taken } = await follow({ ...fresh, given }, [0, 3]);
  expect(taken).toEqual(['trust wait', 'issue']);
  expect(secretText(secrets.tls, 'tls.crt')).toBe(texts['tls.crt']);
  expect(secretText(secrets.tls, 'own-ca.crt')).toBe(secretText(fresh.ca, 'ca.crt'));
  const later = await follow(secrets, [9, 14]);
  expect(later.taken).toEqual(['issue', 'distrust']);
  expect(secretText(later.secrets.tls, 'tls.crt')).toBe(secretText(later.secrets.tls, 'member.crt'));
});

test('the wait starts again if the copies of ca.crt were not written meanwhile', async () => {
  const { secrets } = await at(START, { tls: fresh.tls });
  expect((await at(START + 3 * MINUTE, { ...secrets, copies: [fresh.tls] })).steps).toEqual(['trust', 'wait']);
  expect((await at(START + 3 * MINUTE, { ...secrets, copies: [secrets.tls] })).steps).toEqual(['issue']);
});

test('a CA that cannot be told from the last one takes its place at once', async () => {
  const givenBy = async (name) => {
    const own = await certificate(name, { dnsNames: ['db'] });
    const texts = { 'tls.crt': own.certificate, 'tls.key': own.key, 'ca.crt': own.certificate };
    return secret(cluster, 'db.given', { ...texts, expires: timestamp(START + DAY) });
  };
  const { secrets } = await at(START, { given: await givenBy('one') });
  expect((await at(START, { ...secrets, given: await givenBy('one') })).steps).toEqual(['replace']);
  expect((await at(START, { ...secrets, given: await givenBy('two') })).steps).toEqual(['trust', 'wait']);
});

test.each([
  [{ 'tls.key': secretText(fresh.ca, 'ca.key') }, ['issue']],
  [{ 'replication.crt': 'garbage' }, ['replace']],
  [{ 'own-ca.crt': '' }, ['trust']],
])('a damaged Secret is mended (%#)', async (damage, steps) => {
  const tls = secret(cluster, 'db.tls', { ...textsOf(fresh.tls, TLS_KEYS), ...damage });
  expect((await at(START, { ...fresh, tls })).steps).toEqual(steps);
});

test('a name is added, and taken away, at once', async () => {
  const named = await at(START, fresh, clusterWith({ tls: { dnsNames: ['*.example.org'] } }));
  expect(new X509Certificate(secretText(named.secrets.tls, 'tls.crt')).checkHost('db.example.org')).toBeDefined();
  expect([named.steps, (await at(START, named.secrets)).steps]).toEqual([['issue'], ['issue']]);
});
