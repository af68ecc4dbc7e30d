import { exactReferenceTo, type Manifest } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { tlsSecretsOf, type Secret } from '../../../builders/postgres/certificates/tls-secrets.ts';
import { type Command, done } from '../../common/actor.ts';
import { readOwn } from '../../common/read-own.ts';
import type { Actor, Tools } from '../actor.ts';
import { nextCA, nextTLS } from './renewal.ts';

/** Writes whatever `next` makes of the Secret that is there. */
async function rewrite(name: string, tools: Tools, next: (live: Secret) => Promise<Manifest>): Promise<Secret> {
  const live = await readOwn({ kind: 'Secret', name, namespace: tools.observation.cluster.namespace }, tools);
  return tools.kube.apply(await next(live), live && exactReferenceTo(live));
}

export type EnsureCertificates = Command<'EnsureCertificates'>;

export const EnsureCertificates: Actor<EnsureCertificates> = {
  type: 'EnsureCertificates',
  run: async (_, tools) => {
    const { cluster, now } = tools.observation;
    const secrets = tlsSecretsOf(tools.observation);
    const ca = await rewrite(names.caSecret(cluster.name), tools, (live) => nextCA(cluster, live, now));
    await rewrite(names.tlsSecret(cluster.name), tools, (tls) => nextTLS(cluster, { ...secrets, ca, tls }, now));
    return done;
  },
};
