import { settingsOf } from '../../api/redis/config.ts';
import { type FailoverSpec, usersOf } from '../../api/redis/failover-spec.ts';
import type { Failover } from '../../api/redis/failover.ts';
import { quorumOf } from '../../builders/redis/group-file.ts';
import { groupMonitoring } from '../../builders/redis/services.ts';
import { userSecretCopies } from '../../builders/redis/user-secret.ts';
import { canonical } from '../../lib/digest.ts';
import { allOf, type RedisObservation } from '../../observe/redis/observation.ts';
import { planCopies, planMetrics, planTLS } from '../common/features.ts';
import type { Plan, PlanStep } from '../common/plan.ts';
import { afterSync } from './disruptions.ts';

export function changedSettings({ config }: FailoverSpec, before: FailoverSpec): string[] {
  const [was, next] = [settingsOf(before.config), settingsOf(config)];
  return Object.keys({ ...was, ...next })
    .filter((name) => was[name] !== next[name])
    .sort();
}

function userSteps(spec: FailoverSpec, before: FailoverSpec): PlanStep[] {
  const [was, next] = [usersOf(before), usersOf(spec)];
  const changes = next.flatMap((user): PlanStep[] => {
    const old = was.find(({ name }) => name === user.name);
    const clients = old && old.rules !== user.rules ? 'its connections go by the new rules at once' : undefined;
    return canonical(old) === canonical(user)
      ? []
      : [{ action: 'apply', description: `${old ? 'Change' : 'Add'} the user ${user.name}`, clients }];
  });
  const removed = was.filter(({ name }) => !next.some((user) => user.name === name));
  return [
    ...changes,
    ...removed.map(
      ({ name }): PlanStep => ({
        action: 'apply',
        description: `Remove the user ${name}, and its Secret`,
        clients: 'its connections close',
      }),
    ),
  ];
}

/** What reaches the pods through the group's file. */
export function planGroupFile(plan: Plan, cluster: Failover, before: FailoverSpec, immutable: string[]): void {
  const { spec, status } = cluster;
  const live = changedSettings(spec, before).filter((name) => !immutable.includes(name));
  if (live.length > 0) plan.steps.push({ action: 'reload', description: `Change on every server: ${live.join(', ')}` });
  plan.steps.push(...userSteps(spec, before));
  planCopies(plan, cluster, userSecretCopies(cluster));
  const quorum = quorumOf(cluster);
  if (quorum !== quorumOf({ ...cluster, spec: before }))
    plan.steps.push({ action: 'reload', description: `Give the Sentinels a quorum of ${quorum}` });
  if (spec.sentinels.downAfter !== before.sentinels.downAfter)
    plan.steps.push({
      action: 'reload',
      description: 'Give the Sentinels their new settings',
      clients: 'connections to Sentinels drop',
    });
  if (spec.tls.enabled !== before.tls.enabled)
    plan.steps.push({
      action: 'reload',
      description: `Turn TLS ${spec.tls.enabled ? 'on' : 'off'}, with failover off meanwhile`,
      clients: `every connection closes, and new ones must ${spec.tls.enabled ? '' : 'not '}speak TLS`,
    });
  else planTLS(plan, cluster, before);
  if (canonical(spec.expose) !== canonical(before.expose))
    plan.steps.push({
      action: 'reload',
      description: 'Announce other addresses, with failover off meanwhile',
      clients: 'Sentinels send them to other addresses',
    });
  planMetrics(plan, groupMonitoring({ ...cluster, spec: before }), groupMonitoring(cluster));
  if (status.source?.phase === 'Copying' && !spec.source)
    plan.steps.push({
      action: 'promote',
      description: 'Stop copying the source, and go on with the keys that are there',
      clients: 'the group takes writes',
    });
}

export function planNewMembers(plan: Plan, observation: RedisObservation): RedisObservation {
  const added = allOf(observation).filter(({ wanted, volume, workload }) => wanted && !volume && !workload);
  for (const { name, isSentinel } of added)
    plan.steps.push({
      action: isSentinel ? 'create' : 'clone',
      instance: name,
      description: `Add ${name}${isSentinel ? '' : ', which copies the master'}`,
    });
  return added.reduce(afterSync, observation);
}
