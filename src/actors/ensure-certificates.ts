import { names, REPLICATION_ROLE } from '../api/names.ts';
import { exactReferenceTo, type Live, secretText } from '../api/objects.ts';
import { areUsableCertificates, isUsableCA, serverNames } from '../builders/certificate-checks.ts';
import { secret } from '../builders/child.ts';
import { CA_KEYS, TLS_KEYS, textsOf } from '../builders/tls-secrets.ts';
import { createCA, issue } from '../postgres/certificates.ts';
import { type Actor, done, type Tools } from './actor.ts';
import { readOwn } from './read-own.ts';

type Secret = Live<'Secret'>;
type Texts = Record<string, string>;

/** Writes the Secret with whatever `fill` makes of the one that is there. */
async function rewrite(name: string, tools: Tools, fill: (live?: Secret) => Promise<Texts>): Promise<Secret> {
  const { cluster } = tools.observation;
  const live = await readOwn({ kind: 'Secret', name, namespace: cluster.namespace }, tools);
  return tools.kube.apply(secret(cluster, name, await fill(live)), live && exactReferenceTo(live));
}

export const ensureCertificates: Actor<'EnsureCertificates'> = async (_, tools) => {
  const { cluster, now } = tools.observation;
  const ca = await rewrite(names.caSecret(cluster.name), tools, async (live) => {
    if (isUsableCA(live, now)) return textsOf(live, CA_KEYS);
    const { certificate, key } = await createCA(`${cluster.name} CA`);
    return { 'ca.crt': certificate, 'ca.key': key };
  });
  await rewrite(names.tlsSecret(cluster.name), tools, async (live) => {
    if (areUsableCertificates(cluster, ca, live, now)) return textsOf(live, TLS_KEYS);
    const issuer = { certificate: secretText(ca, 'ca.crt'), key: secretText(ca, 'ca.key') };
    const server = await issue(issuer, names.service(cluster.name, 'rw'), serverNames(cluster));
    const client = await issue(issuer, REPLICATION_ROLE);
    return {
      'ca.crt': issuer.certificate,
      'tls.crt': server.certificate,
      'tls.key': server.key,
      'replication.crt': client.certificate,
      'replication.key': client.key,
    };
  });
  return done;
};
