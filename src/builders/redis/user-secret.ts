import { annotations } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import type { Login } from '../../api/redis/accepted.ts';
import { type RedisUser, usersOf } from '../../api/redis/failover-spec.ts';
import type { Failover } from '../../api/redis/failover.ts';
import { REDIS_PORT, redisNames, SENTINEL_PORT } from '../../api/redis/names.ts';
import { millisecondsOf, MINUTE } from '../../lib/time.ts';
import { type CopyAddress, copiesOf, publishedSecret } from '../common/published-secret.ts';

/** For applications to pick a new password up. */
export const OVERLAP_MS = 15 * MINUTE;

export const SECRET_KEYS = [
  'username',
  'password',
  'host',
  'port',
  'uri',
  'sentinelHost',
  'sentinelPort',
  'sentinelPassword',
  'masterName',
  'ca.crt',
] as const;

export const userSecretName = (cluster: Failover, { name, secret: shape }: RedisUser): string =>
  shape?.name ?? redisNames.userSecret(cluster, name);

export const userSecretCopies = (cluster: Failover): CopyAddress[] =>
  usersOf(cluster.spec).flatMap((user) => copiesOf(cluster, userSecretName(cluster, user), user.secret?.namespaces));

export interface Credentials {
  password: string;
  sentinelPassword: string;
  masterName: string;
  /** With TLS. */
  ca?: string;
}

export function userSecret(
  cluster: Failover,
  user: RedisUser,
  { password, sentinelPassword, masterName, ca }: Credentials,
): Manifest {
  const [host, sentinelHost] = [redisNames.masterService, redisNames.sentinelService].map(
    (of) => `${of(cluster)}.${cluster.namespace}.svc`,
  ) as [string, string];
  const texts = {
    username: user.name,
    password,
    host,
    port: `${REDIS_PORT}`,
    uri: `${ca ? 'rediss' : 'redis'}://${user.name}:${encodeURIComponent(password)}@${host}:${REDIS_PORT}`,
    sentinelHost,
    sentinelPort: `${SENTINEL_PORT}`,
    sentinelPassword,
    masterName,
    ...(ca && { 'ca.crt': ca }),
  };
  const marks = { [annotations.roleName]: user.name };
  return publishedSecret(cluster, userSecretName(cluster, user), texts, marks, user.secret?.keys);
}

interface Passwords {
  /** In the Secret that applications read. */
  published?: string;
  /** In the user's own Secret. */
  given?: string;
  /** A new one, in case it is needed. */
  generated: string;
}

/** A password that applications may hold goes on working until its successor has been published for a while. */
export function nextLogin(
  { rotateEvery }: RedisUser,
  login: Login | undefined,
  { published, given, generated }: Passwords,
  now: number,
): Login {
  if (!login) return { password: given ?? published ?? generated, since: now };
  const { password, since, former } = login;
  const isPublished = (published ?? password) === password;
  const isDue = !!rotateEvery && isPublished && now - since >= millisecondsOf(rotateEvery);
  const next = given ?? (isDue ? generated : password);
  if (next !== password)
    return {
      password: next,
      since: now,
      former: { password: isPublished ? password : (former?.password ?? password) },
    };
  if (!former || !isPublished) return login;
  const until = former.until ?? now + OVERLAP_MS;
  return { password, since, former: until > now ? { ...former, until } : undefined };
}
