import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { CommonStatus } from '../../../api/common/cluster-status.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import { canonical } from '../../../lib/digest.ts';
import { timestamp } from '../../../lib/time.ts';
import { deadlineOf } from '../../cluster/deadline.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import type { CommonContext, Decision } from '../../cluster/types.ts';
import { conditionsOf } from './conditions.ts';
import type { StatusParts } from './parts.ts';
import { watchProgress } from './stalling.ts';
import { stepOf, worstProblem } from './step-text.ts';

const LAG_REFRESH_MS = 30_000;
const MAX_STEP = 1500;

function statusOf(parts: StatusParts, context: CommonContext, problem?: ReportedProblem): CommonStatus {
  const { observation, state } = context;
  const { cluster, now } = observation;
  const instances = parts.instancesOf(observation);
  const primary = parts.leaderOf(observation)?.name;
  const step = stepOf(parts, context, problem).replace(/\s+/g, ' ').slice(0, MAX_STEP);
  return {
    state,
    step,
    pause: state === 'Paused' ? observation.pause?.mode : undefined,
    observedGeneration: observation.resource.metadata.generation,
    primary,
    readyInstances: `${instances.filter(({ ready }) => ready).length}/${instances.length}`,
    instances,
    firstReadyAt: cluster.status.firstReadyAt ?? (state === 'Running' ? timestamp(now) : undefined),
    deadline: deadlineOf(context),
    ...parts.ownStatus(observation),
    conditions: conditionsOf(parts, context, step, problem),
  };
}

function eventsOf(before: CommonStatus, after: CommonStatus, problem?: ReportedProblem): KubeEvent[] {
  const events: KubeEvent[] = [];
  const { state = '', step = '', primary } = after;
  if (state !== before.state)
    events.push({ type: state === 'Failed' ? 'Warning' : 'Normal', reason: state, message: step });
  if (primary && primary !== before.primary)
    events.push({ type: 'Normal', reason: 'PrimaryChanged', message: `${primary} is the primary` });
  if (problem && step !== before.step) events.push({ type: 'Warning', reason: problem.cause, message: step });
  return events;
}

function differs(before: CommonStatus, after: CommonStatus, { withLag }: { withLag: boolean }): boolean {
  const fields = Object.keys(after) as (keyof CommonStatus)[];
  const text = (status: CommonStatus): string =>
    canonical([
      fields.filter((field) => field !== 'instances').map((field) => status[field]),
      status.instances?.map((instance) => ({ ...instance, lagBytes: withLag ? instance.lagBytes : undefined })),
    ]);
  return text(before) !== text(after);
}

export function reportStatus(parts: StatusParts, context: CommonContext): Decision<WriteStatus> | undefined {
  const { observation, state } = context;
  const runs = state === 'Running' ? parts.watchedRuns?.(observation) : [];
  const before = observation.cluster.status;
  const { problem, progress } = watchProgress(context, worstProblem(parts, context), runs);
  const after = { ...statusOf(parts, context, problem), progress };
  if (!differs(before, after, { withLag: true })) return undefined;
  // Under load the lag always differs, and alone it is not worth a write each time.
  const until = Date.parse(before.updatedAt ?? '') + LAG_REFRESH_MS;
  if (until > observation.now && !differs(before, after, { withLag: false }))
    return { reason: 'Waiting to write the lag', until };
  const changes = { ...after, updatedAt: timestamp(observation.now) };
  // Each write is a new command, or a busy cluster's status would be taken for one that keeps being undone.
  const subject = `status ${observation.resource.metadata.resourceVersion}`;
  return {
    reason: 'Writing status',
    command: { type: 'WriteStatus', subject, changes, events: eventsOf(before, after, problem) },
  };
}
