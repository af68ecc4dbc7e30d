import { exactReferenceTo, referenceTo, secretText } from '../../../api/common/objects.ts';
import { publishedText } from '../../../api/common/published-secret.ts';
import { names } from '../../../api/postgres/names.ts';
import type { WantedRole } from '../../../builders/postgres/access/wanted-access.ts';
import { secret } from '../../../builders/common/child.ts';
import { matchesSecret } from '../../../builders/common/drift.ts';
import { digest } from '../../../lib/digest.ts';
import { newPassword } from '../../../lib/password.ts';
import { childOf, publishedSecrets } from '../../../observe/common/observation.ts';
import { readOwn } from '../../common/read-own.ts';
import type { Tools } from '../actor.ts';

/**
 * The password that each role with `overlap` will be published with next, by the role's name. PostgreSQL gets it long
 * before, so every replica has it by then. No application can read it meanwhile.
 */
export async function nextPasswords(roles: WantedRole[], tools: Tools): Promise<Map<string, string>> {
  const { observation, kube } = tools;
  const { cluster } = observation;
  const name = names.nextPasswords(cluster.name);
  const cached = childOf(observation, 'Secret', name);
  const rotating = roles.filter(({ overlap, ensure, problem }) => overlap && ensure === 'present' && !problem);
  if (rotating.length === 0) {
    if (cached) await kube.remove(referenceTo(cached));
    return new Map();
  }
  const live = cached ?? (await readOwn({ kind: 'Secret', name, namespace: cluster.namespace }, tools));
  const used = ['', ...publishedSecrets(observation).map((each) => publishedText(each, 'password'))];
  const passwords = rotating.map((role) => {
    const stored = secretText(live, digest(role.name));
    return [role.name, used.includes(stored) ? newPassword() : stored] as const;
  });
  const texts = Object.fromEntries(passwords.map(([role, password]) => [digest(role), password]));
  const manifest = secret(cluster, name, texts, { disposable: true });
  if (!matchesSecret(manifest, live)) await kube.apply(manifest, live && exactReferenceTo(live));
  return new Map(passwords);
}
