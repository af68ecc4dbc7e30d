import { describeWindow } from '../../../api/common/maintenance-window.ts';
import type { Pause } from '../../../api/common/pause.ts';
import { isRunning } from '../../../api/common/run.ts';
import { describeStrayTimeline } from '../../../api/postgres/backup-status.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import { timestamp } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { runRules } from '../../cluster/define-step.ts';
import { activityOf, problemsIn, type ReportedProblem } from '../../cluster/progress.ts';
import { accessProblem, awaitAccess } from '../access/roles.ts';
import { awaitFirstSurvey } from '../backups/archiving.ts';
import { describeUnusedSettings } from '../backups/backlog.ts';
import { protectionProblem } from '../backups/problems.ts';
import { awaitCertificate, certificateProblem } from '../certificates/certificates.ts';
import { describeUndeclaredSlots } from '../checking/slots.ts';
import { leaderOf } from '../members/health.ts';
import { awaitMonitoring, monitoringProblem } from '../monitoring/monitoring.ts';
import { unappliedEdits } from '../pausing/unapplied-edits.ts';
import { awaitPoolers, describeMD5Roles, poolerProblem } from '../poolers/poolers.ts';
import { applyingSpec } from '../resources/chart.ts';
import { serviceObjects } from '../routing/routing.ts';
import { switchoverProblem } from '../switchover/switchover.ts';
import type { Context } from '../types.ts';
import { changesAhead, describeChange, waitsForWindow } from '../updating/changes.ts';
import { pendingUpgrade, versionProblem } from '../upgrading/target.ts';
import { remedyFor } from './remedies.ts';

const MAX_LISTED = 8;
const WAITS_FOR_OTHER_REGIONS = Object.keys({
  awaitAccess,
  awaitFirstSurvey,
  awaitPoolers,
  awaitMonitoring,
  awaitCertificate,
});
const LESSER_PROBLEMS = [
  versionProblem,
  protectionProblem,
  certificateProblem,
  accessProblem,
  poolerProblem,
  monitoringProblem,
];

function listed(items: string[]): string {
  const more = items.length > MAX_LISTED ? `; and ${items.length - MAX_LISTED} more` : '';
  return items.slice(0, MAX_LISTED).join('; ') + more;
}

/** What waits for a maintenance window, in words. */
export function pendingMaintenance(observation: Observation): string | undefined {
  if (observation.invalid) return undefined;
  const held = [
    ...changesAhead(observation).flatMap((change) =>
      waitsForWindow(observation, change) ? describeChange(change) : [],
    ),
    ...[pendingUpgrade(observation) ?? []].flat(),
  ];
  const windows = observation.cluster.spec.maintenanceWindows.map(describeWindow);
  return held.length > 0 ? `Waiting for a maintenance window (${listed(windows)}) to ${listed(held)}` : undefined;
}

/** What the rules would do, were it not for the pause. */
function heldBack(context: Context): string[] {
  const { observation } = context;
  const invalid = observation.invalid ?? observation.invalidEdit;
  if (invalid) return [invalid];
  const repairs = [
    runRules({ ...applyingSpec, requires: undefined }, context),
    serviceObjects(observation, context) ?? [],
  ].flat();
  return [
    ...unappliedEdits(observation),
    ...observation.operations.map(({ metadata }) => `the operation ${metadata.name}`),
    ...changesAhead(observation).map(describeChange),
    ...repairs
      .filter((decision) => decision.command && !('rule' in decision && decision.rule === 'noteAppliedSpec'))
      .map(({ reason }) => reason.replace(/^./, (first) => first.toLowerCase())),
  ];
}

function describePause(context: Context, { mode, until }: Pause): string {
  const what = {
    reconcile: 'Paused',
    maintenance: 'Paused for maintenance, with failover off',
    hibernate: 'Hibernating',
  }[mode];
  const held = mode === 'hibernate' ? ['everything'] : heldBack(context);
  return `${what}${until ? ` until ${timestamp(until)}` : ''}. Held back: ${listed(held) || 'nothing'}`;
}

/** Told only when there is nothing else to tell. */
function lesserProblem(context: Context): ReportedProblem | undefined {
  const { state, observation, decisions } = context;
  const [failing] = problemsIn(context, ['access', 'archiving', 'backups']);
  if (failing && WAITS_FOR_OTHER_REGIONS.includes(decisions.lifecycle?.rule ?? '')) return failing;
  return state === 'Running' && !activityOf(context)
    ? (LESSER_PROBLEMS.map((find) => find(observation)).find(Boolean) ?? failing)
    : undefined;
}

function describeRunning(observation: Observation): (string | undefined)[] {
  const backup = observation.backups.find(isRunning);
  return [
    `Serving ${isStandby(observation.cluster) ? 'reads, as a standby cluster, ' : ''}from ${leaderOf(observation)?.name}`,
    backup && `Backing up: ${backup.status?.message}`,
    pendingMaintenance(observation),
    describeUndeclaredSlots(observation),
    describeMD5Roles(observation),
    describeUnusedSettings(observation),
    ...(observation.cluster.status.repositories ?? []).flatMap(({ name, strayTimelines = [] }) =>
      strayTimelines.map((timeline) => describeStrayTimeline(name, timeline)),
    ),
  ];
}

/** Whatever is wrong with the primary, that nobody will take over must be told too. */
function firstProblem(context: Context): ReportedProblem | undefined {
  const [first, ...rest] = problemsIn(context);
  const wayOut = rest.find(({ cause }) => cause === 'NoSafeStandby');
  return first && wayOut ? { ...first, reason: `${wayOut.reason}. ${first.reason}` } : first;
}

export function worstProblem(context: Context): ReportedProblem | undefined {
  const { overdue, observation, state } = context;
  const warning = state === 'Paused' ? observation.pause?.warning : undefined;
  const problem = warning ? { cause: 'BadAnnotation', stalled: false, reason: warning } : firstProblem(context);
  if (!overdue)
    return problem ?? (state === 'Paused' ? undefined : switchoverProblem(observation)) ?? lesserProblem(context);
  const why = problem?.reason ?? context.decisions.lifecycle?.reason ?? overdue.waitedFor;
  const reason = `${overdue.reason}. ${why}${problem?.stalled ? '' : `. ${remedyFor(problem?.cause)}`}`;
  return { cause: problem?.cause ?? 'DeadlinePassed', stalled: true, reason };
}

/** A command that keeps failing is told, whatever its region. A write of status that works has ended that failure. */
function failingCommand({ backoffs }: Context, told: string): string | undefined {
  const failing = Object.values(backoffs).find(
    ({ region, problem, reason }) => problem && region !== 'reporting' && !told.includes(reason),
  );
  return failing && `${failing.type} keeps failing: ${failing.reason}`;
}

/** `status.step`. */
export function stepOf(context: Context, problem?: ReportedProblem): string {
  const main = mainStepOf(context, problem);
  return [main, failingCommand(context, main)].filter(Boolean).join('. ');
}

function mainStepOf(context: Context, problem?: ReportedProblem): string {
  const { observation, state } = context;
  const activity = activityOf(context);
  if (state === 'Paused' && observation.pause) {
    const doing = activity ?? describePause(context, observation.pause);
    return problem?.reason.includes(doing) ? problem.reason : [problem?.reason, doing].filter(Boolean).join('. ');
  }
  const settled = state === 'Running' ? describeRunning(observation) : [state];
  return problem?.reason ?? activity ?? settled.filter(Boolean).join('. ');
}
