import type { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import type { PublishGroup } from '../../../actors/redis/publish-group.ts';
import { annotations } from '../../../api/common/names.ts';
import { referenceTo, secretText } from '../../../api/common/objects.ts';
import { accepted } from '../../../api/redis/accepted.ts';
import { usersOf } from '../../../api/redis/failover-spec.ts';
import { redisNames } from '../../../api/redis/names.ts';
import { layoutOf } from '../../../builders/redis/group-file.ts';
import { wantedTLS } from '../../../builders/redis/transport.ts';
import { digest } from '../../../lib/digest.ts';
import { readJson } from '../../../lib/read-json.ts';
import { SECOND, timestamp } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import { allOf, lateFor, type RedisObservation } from '../../../observe/redis/observation.ts';
import { isSourceUndecided, wantedSource } from '../../../observe/redis/source.ts';
import { taskFor } from '../../../observe/redis/task-pod.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import type { Decision } from '../../cluster/types.ts';
import { stalled } from '../../common/decisions.ts';
import { pollEvery } from '../../common/polling.ts';
import { havePodsSettled } from '../../common/settling.ts';
import { masterOf } from '../members/health.ts';
import type { RedisRule } from '../types.ts';

/** Users' own Secrets are not watched, so a new password is noticed within this. */
const PUBLISH_EVERY_MS = 30 * SECOND;
const REFRESH_EVERY_MS = 5 * SECOND;

function mayChangeUnseen(observation: RedisObservation): boolean {
  const users = usersOf(observation.cluster.spec);
  return (
    users.some(({ passwordSecret, rotateEvery }) => passwordSecret ?? rotateEvery) ||
    !!wantedSource(observation) ||
    !!specProblem(observation) ||
    isOverlapping(observation) ||
    !havePodsSettled(observation)
  );
}

/** A former password still works, and will end. */
function isOverlapping(observation: RedisObservation): boolean {
  const live = childOf(observation, 'Secret', redisNames.groupSecret(observation.cluster));
  return Object.values(readJson(accepted, secretText(live, 'accepted.json'))?.logins ?? {}).some(
    ({ former }) => former,
  );
}

export const publishGroup: RedisRule<PublishGroup> = (observation) => {
  const { resource, cluster, instances, children, group } = observation;
  // A pod that found itself missing from the file could not say where it is.
  if (allOf(observation).some(({ wanted, host }) => wanted && !host) && !group) return undefined;
  if (cluster.spec.tls.enabled && !wantedTLS(observation) && !group) return undefined;
  const speaking = instances.filter(({ pod }) => pod?.reachable && pod.member);
  const trier = (masterOf(observation) ?? speaking.find(({ pod }) => pod?.ready) ?? speaking[0])?.name;
  const loaded = speaking.length > 0 && lateFor(observation, instances).length === 0 ? group?.version : undefined;
  const secrets = children.flatMap(({ kind, metadata }) => (kind === 'Secret' ? metadata.resourceVersion : []));
  const source = wantedSource(observation);
  const copying = [isSourceUndecided(observation), source?.id, taskFor(observation, source?.id)?.host];
  const isEverywhere = lateFor(observation, allOf(observation)).length === 0;
  const poll = {
    key: 'group',
    version: digest([
      resource.metadata.generation,
      cluster.spec.inheritedMetadata,
      layoutOf(observation),
      secrets,
      !trier,
      loaded,
      copying,
      isEverywhere,
    ]),
  };
  return pollEvery(
    observation,
    poll,
    mayChangeUnseen(observation) ? PUBLISH_EVERY_MS : Infinity,
    { type: 'PublishGroup', trier, loaded },
    'Publishing the settings and the users',
  );
};

/** Any change of a pod has its kubelet refresh its Secrets at once, and not a minute later. */
export const refreshGroupFile: RedisRule<PatchMetadata> = (observation) => {
  const { group, now } = observation;
  const mark = `${group?.version} ${timestamp(now - (now % REFRESH_EVERY_MS))}`;
  return lateFor(observation, allOf(observation)).flatMap(({ name, pod }): Decision<PatchMetadata>[] => {
    if (!group || !pod || pod.object.metadata.annotations?.[annotations.refreshedAt] === mark) return [];
    const command = {
      type: 'PatchMetadata',
      subject: `${name} ${mark}`,
      target: referenceTo(pod.object),
      annotations: { [annotations.refreshedAt]: mark },
    } as const;
    return [{ reason: `Having the kubelet refresh the files of ${name}`, command }];
  });
};

export function awaitGroupFile(observation: RedisObservation): Decision | undefined {
  const [late] = lateFor(observation, allOf(observation));
  return late && { reason: `Waiting for ${late.name} to take up the settings` };
}

export function awaitApplied(observation: RedisObservation): Decision | undefined {
  const isApplied = observation.cluster.status.appliedGeneration === observation.resource.metadata.generation;
  if (observation.group?.isSwitching) return { reason: 'Failover is off while the members change how they connect' };
  return awaitGroupFile(observation) ?? (isApplied ? undefined : { reason: 'Applying the settings and the users' });
}

/** It keeps the group from being Ready, and holds up nothing. */
export function specProblem({ cluster: { status }, instances }: RedisObservation): ReportedProblem | undefined {
  const refused = status.configProblem ?? instances.map(({ pod }) => pod?.member?.settingsProblem).find(Boolean);
  if (refused) return { cause: 'SettingsRejected', stalled: true, reason: `config is refused: ${refused}` };
  const user = status.users?.find(({ problem }) => problem);
  return (
    user && { cause: 'UserRejected', stalled: true, reason: `The user ${user.name} is not as defined: ${user.problem}` }
  );
}

/** With no accepted settings, no server can start. */
export const refusedAtFirst: RedisRule = (observation) => {
  const problem = observation.group?.isAccepted === false ? specProblem(observation) : undefined;
  return problem?.cause === 'SettingsRejected' ? stalled(problem.cause, problem.reason) : undefined;
};
