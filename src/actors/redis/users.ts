import { annotations } from '../../api/common/names.ts';
import { type Live, referenceTo } from '../../api/common/objects.ts';
import { keysRefusal, publishedText } from '../../api/common/published-secret.ts';
import type { Accepted, Login } from '../../api/redis/accepted.ts';
import { type RedisUser, usersOf } from '../../api/redis/failover-spec.ts';
import type { FailoverStatus } from '../../api/redis/failover.ts';
import {
  type Credentials,
  nextLogin,
  SECRET_KEYS,
  userSecret,
  userSecretName,
} from '../../builders/redis/user-secret.ts';
import { newPassword } from '../../lib/password.ts';
import { childOf, publishedSecrets } from '../../observe/common/observation.ts';
import { Refusal } from '../common/actor.ts';
import { asProblem } from '../common/as-problem.ts';
import { readSecret } from '../common/read-secret.ts';
import { writeSecret } from '../common/write-secret.ts';
import type { RedisTools } from './actor.ts';

type Users = NonNullable<FailoverStatus['users']>;

const userOf = ({ metadata }: Live<'Secret'>): string | undefined => metadata.annotations?.[annotations.roleName];

export async function loginOf(user: RedisUser, before: Login | undefined, tools: RedisTools): Promise<Login> {
  const { observation } = tools;
  const given = user.passwordSecret && (await readSecret(tools, user.passwordSecret)).required('password');
  const published = publishedSecrets(observation).find((each) => userOf(each) === user.name);
  return nextLogin(
    user,
    before,
    { given, published: publishedText(published, 'password') || undefined, generated: newPassword() },
    observation.now,
  );
}

async function publishUser(user: RedisUser, credentials: Credentials, tools: RedisTools): Promise<void> {
  const refusal = keysRefusal(SECRET_KEYS, user.secret?.keys);
  if (refusal) throw new Refusal('BadKeys', refusal);
  const manifest = userSecret(tools.observation.cluster, user, credentials);
  const { name } = manifest.metadata;
  const live = childOf(tools.observation, 'Secret', name);
  if (live && userOf(live) !== user.name) throw new Refusal('NameTaken', `the name of the Secret ${name} is taken`);
  await writeSecret(manifest, tools);
}

/** Those of users that have left the spec, or that have been published under another name. */
async function removeStaleSecrets(kept: Users, { observation, kube }: RedisTools): Promise<void> {
  for (const secret of publishedSecrets(observation)) {
    const user = kept.find(({ name }) => name === userOf(secret));
    if (!user || (user.secret ?? secret.metadata.name) !== secret.metadata.name) await kube.remove(referenceTo(secret));
  }
}

/** Publishes the logins that every server has loaded, if they have, and gives what status says of the users. */
export async function publishUsers(
  loaded: Accepted | undefined,
  problems: Record<string, string | undefined>,
  tools: RedisTools,
): Promise<Users> {
  const { observation } = tools;
  const users: Users = [];
  for (const user of usersOf(observation.cluster.spec)) {
    const [login, secret] = [
      loaded?.rules[user.name] && loaded.logins[user.name],
      userSecretName(observation.cluster, user),
    ];
    const problem =
      loaded &&
      login &&
      (await publishUser(
        user,
        {
          password: login.password,
          sentinelPassword: loaded.passwords.sentinelClient,
          masterName: loaded.masterName,
          ca: observation.group?.tls?.ca,
        },
        tools,
      ).then(() => undefined, asProblem));
    const isPublished = !problem && (login ?? childOf(observation, 'Secret', secret));
    users.push({ name: user.name, secret: isPublished ? secret : undefined, problem: problems[user.name] ?? problem });
  }
  await removeStaleSecrets(users, tools);
  return users;
}
