import type { CopySecrets } from '../../../actors/common/copy-secrets.ts';
import { roleSecretCopies } from '../../../builders/postgres/access/role-secret.ts';
import { awaitCopies, keepCopies } from '../../common/secret-copies.ts';
import type { Rule } from '../types.ts';

export const copySecrets: Rule<CopySecrets> = (observation) =>
  keepCopies(observation, roleSecretCopies(observation.cluster));

export const awaitSecretCopies: Rule = (observation) => awaitCopies(observation, roleSecretCopies(observation.cluster));
