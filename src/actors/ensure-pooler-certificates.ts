import { names, POOLER_ROLE } from '../api/names.ts';
import { exactReferenceTo, secretText } from '../api/objects.ts';
import { childOf } from '../api/observation.ts';
import { secret } from '../builders/child.ts';
import { SERVED_KEYS, textsOf } from '../builders/tls-secrets.ts';
import { issue } from '../postgres/certificates.ts';
import { type Actor, done } from './actor.ts';
import { readOwn } from './read-own.ts';

export const ensurePoolerCertificates: Actor<'EnsurePoolerCertificates'> = async (_, tools) => {
  const { observation, kube } = tools;
  const { cluster } = observation;
  const [ca, tls] = [names.caSecret, names.tlsSecret].map((name) => childOf(observation, 'Secret', name(cluster.name)));
  const name = names.poolers(cluster.name);
  const live = await readOwn({ kind: 'Secret', name, namespace: cluster.namespace }, tools);
  const client = await issue({ certificate: secretText(ca, 'ca.crt'), key: secretText(ca, 'ca.key') }, POOLER_ROLE);
  const texts = { ...textsOf(tls, SERVED_KEYS), 'client.crt': client.certificate, 'client.key': client.key };
  await kube.apply(secret(cluster, name, texts, { disposable: true }), live && exactReferenceTo(live));
  return done;
};
