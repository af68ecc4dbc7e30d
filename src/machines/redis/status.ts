import { childNames } from '../../api/common/child-names.ts';
import { isRunning } from '../../api/common/run.ts';
import type { FailoverStatus } from '../../api/redis/failover.ts';
import { redisNames } from '../../api/redis/names.ts';
import { digest } from '../../lib/digest.ts';
import { childOf } from '../../observe/common/observation.ts';
import type { RedisObservation } from '../../observe/redis/observation.ts';
import { wantedSource } from '../../observe/redis/source.ts';
import { runRules } from '../cluster/define-step.ts';
import { activityOf, problemsIn, type ReportedProblem } from '../cluster/progress.ts';
import { certificateProblem } from '../common/certificates.ts';
import { monitoringProblem } from '../common/monitoring.ts';
import { scheduleProblem } from '../common/schedules.ts';
import { secretCopyProblem } from '../common/secret-copies.ts';
import type { Answer, StatusParts } from '../common/status/parts.ts';
import { changesAwaitingWindow, describeHeldBack, pendingMaintenance } from '../common/status/step-text.ts';
import { groupRuns } from './backups/backups.ts';
import { protectionStatus } from './backups/results.ts';
import { writesRefused } from './members/diagnosis.ts';
import { isInSync, isWorking, masterOf, serverStateOf, servingMaster } from './members/health.ts';
import { applyingGroupSpec } from './resources/chart.ts';
import { specProblem } from './resources/group.ts';
import type { RedisContext } from './types.ts';
import { groupChanges } from './updating/changes.ts';

function available(observation: RedisObservation): Answer {
  const [master, refusal] = [servingMaster(observation), writesRefused(observation)];
  if (!master) return [false, 'NoPrimary', 'No server takes writes'];
  const service = redisNames.masterService(observation.cluster);
  if (!childOf(observation, 'Service', service)) return [false, 'NoService', `The Service ${service} is missing`];
  return refusal ? [false, refusal.cause, refusal.message] : [true, 'PrimaryServes', `${master.name} takes writes`];
}

function redundant(observation: RedisObservation): Answer {
  const inSync = observation.instances.filter((instance) => isInSync(observation, instance)).map(({ name }) => name);
  return inSync.length > 0
    ? [true, 'ReplicaInSync', `Writes also reach ${inSync.join(' and ')}, a moment after they are acknowledged`]
    : [false, 'NoReplicaInSync', 'No replica is in sync'];
}

function ownStatus(observation: RedisObservation): FailoverStatus {
  const { cluster, sentinels, group } = observation;
  const exposed = (group?.isExposed ? [...group.servers, ...group.sentinels] : undefined)?.flatMap(
    ({ name, nodeHost: host, nodePort: port }) => (host && port ? { name, host, port } : []),
  );
  return {
    exposed,
    ...protectionStatus(observation),
    readySentinels: `${sentinels.filter((each) => isWorking(observation, each)).length}/${sentinels.length}`,
    ...(!cluster.status.dataID && masterOf(observation) && { dataID: digest(cluster.uid) }),
  };
}

function heldBack(context: RedisContext): string[] {
  const { observation } = context;
  const isEdited = observation.cluster.status.appliedGeneration !== observation.resource.metadata.generation;
  const repairs = runRules({ ...applyingGroupSpec, requires: undefined }, context);
  return [...(isEdited ? ['the last edit'] : []), ...describeHeldBack(observation, groupChanges(observation), repairs)];
}

function lesserProblem(context: RedisContext): ReportedProblem | undefined {
  const isAtRest = context.state === 'Running' && !activityOf(context);
  const { observation } = context;
  const lesser = (): ReportedProblem | undefined =>
    specProblem(observation) ??
    secretCopyProblem(observation) ??
    certificateProblem(observation) ??
    monitoringProblem(observation) ??
    scheduleProblem(observation.cluster, observation.cluster.spec.backup);
  return problemsIn(context, ['access', 'backups'])[0] ?? (isAtRest ? lesser() : undefined);
}

const awaitingWindow = (observation: RedisObservation): string[] =>
  changesAwaitingWindow(observation, groupChanges(observation));

export const groupStatus: StatusParts = {
  leaderOf: masterOf,
  instancesOf: (observation: RedisObservation) =>
    observation.instances.map((instance) => ({
      name: instance.name,
      pod: childNames.pod(instance.name),
      ...serverStateOf(observation, instance),
    })),
  available,
  conditionsOf: (observation: RedisObservation) => ({ Redundant: redundant(observation) }),
  ownStatus,
  awaitingWindow,
  heldBack,
  lesserProblem,
  watchedRuns: (observation: RedisObservation) => groupRuns(observation).filter(isRunning),
  describeRestoring: (observation: RedisObservation) => {
    const { host, port } = wantedSource(observation)?.follow ?? {};
    return host && `Following ${host}:${port}, and ready for a Cutover`;
  },
  describeRunning: (observation: RedisObservation) => [
    `Serving from ${masterOf(observation)?.name}`,
    pendingMaintenance({ awaitingWindow }, observation),
  ],
};
