import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import { whereIs } from '../../../api/postgres/admitted-hosts.ts';
import type { ClusterStatus, InstanceStatus } from '../../../api/postgres/cluster-status.ts';
import { canonical } from '../../../lib/digest.ts';
import { timestamp } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { deadlineOf } from '../../cluster/deadline.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import { instanceStateOf, leaderOf } from '../members/health.ts';
import { divergedVolumes } from '../rebuilding/divergence.ts';
import { switchoverProblem } from '../switchover/switchover.ts';
import type { Context, Rule } from '../types.ts';
import { conditionsOf } from './conditions.ts';
import { firstDataID } from './data-id.ts';
import { watchProgress } from './stalling.ts';
import { stepOf, worstProblem } from './step-text.ts';

const LAG_REFRESH_MS = 30_000;
const MAX_STEP = 1500;

function instanceStatus(observation: Observation, instance: Instance): InstanceStatus {
  const { pod, host } = whereIs(observation.cluster, instance.name);
  return { name: instance.name, pod, host, ...instanceStateOf(observation, instance) };
}

function statusOf(context: Context, problem?: ReportedProblem): ClusterStatus {
  const { observation, state } = context;
  const { cluster, store, now } = observation;
  const instances = observation.instances.map((instance) => instanceStatus(observation, instance));
  const primary = leaderOf(observation)?.name;
  const step = stepOf(context, problem).replace(/\s+/g, ' ').slice(0, MAX_STEP);
  const systemID = cluster.status.systemID ?? (primary && store.systemID);
  return {
    state,
    step,
    pause: state === 'Paused' ? observation.pause?.mode : undefined,
    observedGeneration: observation.resource.metadata.generation,
    primary,
    readyInstances: `${instances.filter(({ ready }) => ready).length}/${instances.length}`,
    instances,
    // Only while they are unset, or a write that was on its way could undo those of a restore.
    ...(systemID && !cluster.status.dataID && { systemID, dataID: firstDataID(observation, systemID) }),
    firstReadyAt: cluster.status.firstReadyAt ?? (state === 'Running' ? timestamp(now) : undefined),
    deadline: deadlineOf(context),
    divergedVolumes: divergedVolumes(observation),
    ...(cluster.status.failedSwitchover &&
      primary &&
      !switchoverProblem(observation) && { failedSwitchover: undefined }),
    conditions: conditionsOf(context, step, problem),
  };
}

function eventsOf(before: ClusterStatus, after: ClusterStatus, problem?: ReportedProblem): KubeEvent[] {
  const events: KubeEvent[] = [];
  const { state = '', step = '', primary } = after;
  if (state !== before.state)
    events.push({ type: state === 'Failed' ? 'Warning' : 'Normal', reason: state, message: step });
  if (primary && primary !== before.primary)
    events.push({ type: 'Normal', reason: 'PrimaryChanged', message: `${primary} is the primary` });
  if (problem && step !== before.step) events.push({ type: 'Warning', reason: problem.cause, message: step });
  return events;
}

/** Under load the lag always differs, and alone it is not worth a write each time. */
function isWorthWriting(before: ClusterStatus, after: ClusterStatus, now: number): boolean {
  const fields = Object.keys(after) as (keyof ClusterStatus)[];
  const text = (status: ClusterStatus, withLag: boolean): string =>
    canonical([
      fields.filter((field) => field !== 'instances').map((field) => status[field]),
      status.instances?.map((instance) => ({ ...instance, lagBytes: withLag ? instance.lagBytes : undefined })),
    ]);
  const withLag = !(now - Date.parse(before.updatedAt ?? '') < LAG_REFRESH_MS);
  return text(before, withLag) !== text(after, withLag);
}

export const report: Rule<WriteStatus> = (observation, context) => {
  const before = observation.cluster.status;
  const { problem, progress } = watchProgress(context, worstProblem(context));
  const after = { ...statusOf(context, problem), progress };
  if (!isWorthWriting(before, after, observation.now)) return undefined;
  const changes = { ...after, updatedAt: timestamp(observation.now) };
  // Each write is a new command, or a busy cluster's status would be taken for one that keeps being undone.
  const subject = `status ${observation.resource.metadata.resourceVersion}`;
  return {
    reason: 'Writing status',
    command: { type: 'WriteStatus', subject, changes, events: eventsOf(before, after, problem) },
  };
};
