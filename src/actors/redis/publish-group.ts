import { exactReferenceTo, type Live, secretText } from '../../api/common/objects.ts';
import { publishedText } from '../../api/common/published-secret.ts';
import { type Accepted, accepted } from '../../api/redis/accepted.ts';
import { usersOf } from '../../api/redis/failover-spec.ts';
import { redisNames } from '../../api/redis/names.ts';
import { matchesSecret } from '../../builders/common/drift.ts';
import { groupFileOf, groupSecret } from '../../builders/redis/group-file.ts';
import { canonical } from '../../lib/digest.ts';
import { newPassword } from '../../lib/password.ts';
import { readJson } from '../../lib/read-json.ts';
import { childOf, publishedSecrets } from '../../observe/common/observation.ts';
import type { RedisObservation } from '../../observe/redis/observation.ts';
import { type Command, done, retry } from '../common/actor.ts';
import { asProblem } from '../common/as-problem.ts';
import { readOwn } from '../common/read-own.ts';
import { updateStatus } from '../common/write-status.ts';
import type { RedisActor } from './actor.ts';
import { trySpec } from './try-spec.ts';
import { upstreamOf } from './upstream.ts';
import { loginOf, publishUsers } from './users.ts';

/** A kept Secret of an earlier group of this name has the passwords that its applications hold. */
function acceptedIn(live: Live<'Secret'> | undefined, observation: RedisObservation): Accepted {
  const sentinelClient = publishedText(publishedSecrets(observation)[0], 'sentinelPassword') || newPassword();
  const masterName =
    publishedText(publishedSecrets(observation)[0], 'masterName') || redisNames.master(observation.cluster);
  const passwords = { admin: newPassword(), replication: newPassword(), sentinel: newPassword(), sentinelClient };
  return readJson(accepted, secretText(live, 'accepted.json')) ?? { passwords, masterName, logins: {}, rules: {} };
}

export type PublishGroup = Command<
  'PublishGroup',
  {
    /** A server whose pod can try settings. */
    trier?: string;
    /** The version of the group's file that every running server has loaded. */
    loaded?: string;
  }
>;

/** Writes the file that pods mount. Applications get a password only once every server takes it. */
export const PublishGroup: RedisActor<PublishGroup> = {
  type: 'PublishGroup',
  run: async ({ trier, loaded }, tools) => {
    const { observation } = tools;
    const { cluster, resource } = observation;
    const name = redisNames.groupSecret(cluster);
    const live =
      childOf(observation, 'Secret', name) ??
      (await readOwn({ kind: 'Secret', name, namespace: cluster.namespace }, tools));
    const before = acceptedIn(live, observation);
    const { settings, rules, configProblem, userProblems, isConclusive } = await trySpec(before, trier, tools);
    // Pods that run would lose their users and settings, until one of them has tried the spec.
    if (!isConclusive && !live && observation.instances.some(({ pod }) => pod?.member))
      return retry('no pod can try the settings');
    const logins: Accepted['logins'] = {};
    for (const user of usersOf(cluster.spec)) {
      const login = await loginOf(user, before.logins[user.name], tools).catch((error: unknown) => {
        userProblems[user.name] ??= asProblem(error);
        return before.logins[user.name];
      });
      if (login) logins[user.name] = login;
    }
    const next = { ...before, logins, settings, rules };
    const file = groupFileOf(observation, next, await upstreamOf(tools));
    const manifest = groupSecret(cluster, file, canonical(next));
    if (!matchesSecret(manifest, live)) await tools.kube.apply(manifest, live && exactReferenceTo(live));
    if (!isConclusive) return done;

    const users = await publishUsers(loaded === file.version ? next : undefined, userProblems, tools);
    const isInForce = (loaded === file.version && !file.isSwitching) || !settings;
    await updateStatus(
      { users, configProblem, ...(isInForce && { appliedGeneration: resource.metadata.generation }) },
      tools,
    );
    return done;
  },
};
