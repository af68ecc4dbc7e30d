import { expect, test } from 'vitest';
import { tryCertificate } from '../../src/actors/common/certificates/certificate-trial.ts';
import { authority, certificate } from '../support/pki.ts';

const [ours, other] = [await authority('root'), await authority('other')];
const good = await ours.secretFor(['db']);
const attempt = (texts) => tryCertificate({ certificate: texts['tls.crt'], key: texts['tls.key'] }, texts['ca.crt']);
const subjects = async (texts) => {
  const { chain, root } = await attempt(texts);
  expect(root.issuer).toBe(root.subject);
  return [...chain, root].map(({ subject }) => subject.slice(3));
};

test('the chain is found, wherever its intermediate stands and whatever else is in the files', async () => {
  const [leaf, intermediate] = good['tls.crt'].split(/(?=-----BEGIN)/);
  const crossSigned = await certificate('root', { issuer: other.root, keys: ours.root.keys, days: -1 });
  const variants = [
    good,
    { ...good, 'tls.crt': good['tls.crt'] + crossSigned.certificate },
    { ...good, 'tls.crt': leaf, 'ca.crt': other.root.certificate + intermediate + good['ca.crt'] },
    { ...good, 'tls.crt': `Bag Attributes\n${good['tls.crt']}${good['ca.crt']}`.replaceAll('\n', '\r\n') },
  ];
  for (const texts of variants) expect(await subjects(texts)).toEqual(['server', 'root intermediate', 'root']);
});

test('a self-signed certificate is its own root', async () => {
  const own = await certificate('self', { dnsNames: ['db'] });
  expect(await subjects({ 'tls.crt': own.certificate, 'tls.key': own.key, 'ca.crt': own.certificate })).toEqual([
    'self',
    'self',
  ]);
});

test.each([
  ['another key', { 'tls.key': other.root.key }, /tls.crt does not match tls.key/],
  ['no certificate', { 'tls.crt': 'text' }, /tls.crt is not PEM/],
  ['no key', { 'tls.key': 'text' }, /tls.key is not a private key/],
  ['another CA', { 'ca.crt': other.root.certificate }, /do not lead to a root in ca.crt/],
  ['a private CA that is not given', { 'ca.crt': undefined }, /it has no ca.crt.*Add the root certificate/],
  ['case 59: an intermediate alone', { 'ca.crt': ours.issuer.certificate }, /only an intermediate.*Add its root/],
  ['an expired one', await ours.secretFor(['db'], { days: -1 }), /expired/],
  ["a client's", await ours.secretFor(['db'], { usage: 'clientAuth' }), /purpose/],
  ['a weak key', await ours.secretFor(['db'], { bits: 1024 }), /key too small/],
])('%s is refused', async (_, fault, reason) => {
  await expect(attempt({ ...good, ...fault })).rejects.toThrow(reason);
});
