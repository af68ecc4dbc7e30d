import type { Upstream } from '../../api/redis/contract.ts';
import type { Follow } from '../../api/redis/failover-spec.ts';
import { REDIS_PORT } from '../../api/redis/names.ts';
import { pemsIn } from '../../builders/common/certificates/certificate-checks.ts';
import { wantedSource } from '../../observe/redis/source.ts';
import { taskFor } from '../../observe/redis/task-pod.ts';
import { Refusal } from '../common/actor.ts';
import { readSecret } from '../common/read-secret.ts';
import type { RedisTools } from './actor.ts';

async function loginAt({ credentialsSecret, caSecret }: Follow, tools: RedisTools): Promise<Upstream['login']> {
  const credentials = credentialsSecret ? await readSecret(tools, credentialsSecret) : undefined;
  const ca = caSecret && (await readSecret(tools, caSecret)).required('ca.crt');
  if (ca && pemsIn(ca).length === 0) throw new Refusal('BadSecret', `ca.crt in the Secret ${caSecret} is not PEM`);
  return { username: credentials?.optional('username') ?? '', password: credentials?.required('password') ?? '', ca };
}

/** The master goes on with the one that it has while no other can be named, since it would otherwise take writes. */
export async function upstreamOf(tools: RedisTools): Promise<Upstream | undefined> {
  const { observation } = tools;
  const [source, before] = [wantedSource(observation), observation.group?.upstream];
  if (!source) return undefined;
  const { id, follow } = source;
  if (follow) {
    try {
      return { id, address: [follow.host, follow.port], login: await loginAt(follow, tools) };
    } catch (error) {
      if (before?.id !== id) throw error;
    }
  }
  const host = taskFor(observation, id)?.host;
  return host ? { id, address: [host, REDIS_PORT] } : before;
}
