import { childNames } from '../../../api/common/child-names.ts';
import { uniqueNameOf } from '../../../api/common/cluster.ts';
import { exactReferenceTo, type Manifest } from '../../../api/common/objects.ts';
import {
  type CertificateNames,
  certificateSecretsOf,
  type Secret,
} from '../../../builders/common/certificates/tls-secrets.ts';
import { childOf } from '../../../observe/common/observation.ts';
import { type Command, type CommonActor, type CommonTools, done } from '../actor.ts';
import { readOwn } from '../read-own.ts';
import { nextCA, nextTLS } from './renewal.ts';

/** Writes whatever `next` makes of the Secret that is there. */
async function rewrite(name: string, tools: CommonTools, next: (live: Secret) => Promise<Manifest>): Promise<Secret> {
  const live = await readOwn({ kind: 'Secret', name, namespace: tools.observation.cluster.namespace }, tools);
  return tools.kube.apply(await next(live), live && exactReferenceTo(live));
}

/** `copies` are the Secrets that have a copy of `ca.crt`. */
export type EnsureCertificates = Command<'EnsureCertificates', { names: CertificateNames; copies: string[] }>;

export const EnsureCertificates: CommonActor<EnsureCertificates> = {
  type: 'EnsureCertificates',
  run: async ({ names, copies }, tools) => {
    const { observation } = tools;
    const [cluster, name, { now }] = [
      { ...observation.cluster, ...names },
      uniqueNameOf(observation.cluster),
      observation,
    ];
    const secrets = {
      ...certificateSecretsOf(observation),
      copies: copies.map((copy) => childOf(observation, 'Secret', copy)),
    };
    const ca = await rewrite(childNames.caSecret(name), tools, (live) => nextCA(cluster, live, now));
    await rewrite(childNames.tlsSecret(name), tools, (tls) => nextTLS(cluster, { ...secrets, ca, tls }, now));
    return done;
  },
};
