import type { InstanceStatus } from '../../../api/common/cluster-status.ts';
import { isRunning } from '../../../api/common/run.ts';
import { whereIs } from '../../../api/postgres/admitted-hosts.ts';
import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import { type Observation, runsFirstImage } from '../../../observe/postgres/observation.ts';
import type { StatusParts } from '../../common/status/parts.ts';
import { checksOf } from '../access/drift.ts';
import { describeImport } from '../importing/status.ts';
import { instanceStateOf, leaderOf } from '../members/health.ts';
import { divergedVolumes, soundComparisons } from '../rebuilding/divergence.ts';
import { switchoverProblem } from '../switchover/switchover.ts';
import { archiving, available, redundant } from './conditions.ts';
import { firstDataID } from './data-id.ts';
import { awaitingWindow, describeRunning, heldBack, lesserProblem } from './step-text.ts';

function instancesOf(observation: Observation): InstanceStatus[] {
  return observation.instances.map((instance) => {
    const { pod, host } = whereIs(observation.cluster, instance.name);
    return { name: instance.name, pod, host, ...instanceStateOf(observation, instance) };
  });
}

function ownStatus(observation: Observation): ClusterStatus {
  const [
    {
      cluster: { status },
      store,
    },
    primary,
  ] = [observation, leaderOf(observation)];
  const systemID = status.systemID ?? (primary && store.systemID);
  return {
    // Only while they are unset, or a write that was on its way could undo those of a restore.
    ...(systemID && !status.dataID && { systemID, dataID: firstDataID(observation, systemID) }),
    divergedVolumes: divergedVolumes(observation),
    ...checksOf(observation, soundComparisons(observation)),
    ...(status.failedSwitchover && primary && !switchoverProblem(observation) && { failedSwitchover: undefined }),
  };
}

export const statusParts: StatusParts = {
  leaderOf,
  instancesOf,
  available,
  conditionsOf: (observation: Observation) => ({
    Redundant: redundant(observation),
    Archiving: archiving(observation),
  }),
  ownStatus,
  awaitingWindow,
  heldBack,
  lesserProblem,
  describeRunning,
  describeRestoring: describeImport,
  // The first image says nothing new for as long as a dump or a drill's check takes.
  watchedRuns: ({ instances, backups, drills }: Observation) =>
    instances.some(runsFirstImage) ? [] : [...backups, ...drills].filter(isRunning),
};
