import { heldIn } from '../../../builders/postgres/certificates/tls-secrets.ts';
import { poolerSecret } from '../../../builders/postgres/pods/pooler.ts';
import { type Actor, done } from '../../common/actor.ts';
import { writeSecret } from '../../common/write-secret.ts';

export const ensurePoolerCertificates: Actor<'EnsurePoolerCertificates'> = async (_, tools) => {
  const { observation } = tools;
  await writeSecret(poolerSecret(observation.cluster, heldIn(observation).tls), tools);
  return done;
};
