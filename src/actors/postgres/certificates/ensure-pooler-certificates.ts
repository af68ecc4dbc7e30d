import { tlsSecretsOf } from '../../../builders/postgres/certificates.ts';
import { poolerSecret } from '../../../builders/postgres/pods/pooler.ts';
import { type Command, done } from '../../common/actor.ts';
import { writeSecret } from '../../common/write-secret.ts';
import type { Actor } from '../actor.ts';

export type EnsurePoolerCertificates = Command<'EnsurePoolerCertificates'>;

export const EnsurePoolerCertificates: Actor<EnsurePoolerCertificates> = {
  type: 'EnsurePoolerCertificates',
  run: async (_, tools) => {
    const { observation } = tools;
    await writeSecret(poolerSecret(observation.cluster, tlsSecretsOf(observation).tls), tools);
    return done;
  },
};
