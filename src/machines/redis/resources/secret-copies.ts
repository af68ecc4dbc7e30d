import type { CopySecrets } from '../../../actors/common/copy-secrets.ts';
import { userSecretCopies } from '../../../builders/redis/user-secret.ts';
import { awaitCopies, keepCopies } from '../../common/secret-copies.ts';
import type { RedisRule } from '../types.ts';

export const copyUserSecrets: RedisRule<CopySecrets> = (observation) =>
  keepCopies(observation, userSecretCopies(observation.cluster));

export const awaitUserSecretCopies: RedisRule = (observation) =>
  awaitCopies(observation, userSecretCopies(observation.cluster));
