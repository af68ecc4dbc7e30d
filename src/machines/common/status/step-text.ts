import type { Command } from '../../../actors/common/actor.ts';
import { describeWindow } from '../../../api/common/maintenance-window.ts';
import type { Pause } from '../../../api/common/pause.ts';
import { timestamp } from '../../../lib/time.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import { activityOf, problemsIn, raisedProblem, type ReportedProblem } from '../../cluster/progress.ts';
import type { CommonContext, Decision } from '../../cluster/types.ts';
import { defaultsAwaitingWindow } from '../defaults.ts';
import { type Change, describeChange } from '../updating/changes.ts';
import { waitsForWindow } from '../updating/due-change.ts';
import type { StatusParts } from './parts.ts';
import { remedyFor } from './remedies.ts';

const MAX_LISTED = 8;

function listed(items: string[]): string {
  const more = items.length > MAX_LISTED ? `; and ${items.length - MAX_LISTED} more` : '';
  return items.slice(0, MAX_LISTED).join('; ') + more;
}

/** What waits for a maintenance window, in words. */
export function pendingMaintenance(
  parts: Pick<StatusParts, 'awaitingWindow'>,
  observation: CommonObservation,
): string | undefined {
  if (observation.invalid) return undefined;
  const held = [...parts.awaitingWindow(observation), ...defaultsAwaitingWindow(observation)];
  const windows = observation.cluster.spec.maintenanceWindows.map(describeWindow);
  return held.length > 0 ? `Waiting for a maintenance window (${listed(windows)}) to ${listed(held)}` : undefined;
}

export function describePause(parts: StatusParts, context: CommonContext, { mode, until }: Pause): string {
  const what = {
    reconcile: 'Paused',
    maintenance: 'Paused for maintenance, with failover off',
    hibernate: 'Hibernating',
  }[mode];
  const invalid = context.observation.invalid ?? context.observation.invalidEdit;
  const held = mode === 'hibernate' ? ['everything'] : invalid ? [invalid] : parts.heldBack(context);
  return `${what}${until ? ` until ${timestamp(until)}` : ''}. Held back: ${listed(held) || 'nothing'}`;
}

/** Whatever is wrong with the primary, that nobody will take over must be told too. */
function firstProblem(context: CommonContext): ReportedProblem | undefined {
  const [first, ...rest] = problemsIn(context);
  const wayOut = rest.find(({ cause }) => cause === 'NoSafeStandby');
  return first && wayOut ? { ...first, reason: `${wayOut.reason}. ${first.reason}` } : first;
}

export function worstProblem(parts: StatusParts, context: CommonContext): ReportedProblem | undefined {
  const { overdue, observation, state } = context;
  const warning = state === 'Paused' ? observation.pause?.warning : undefined;
  const problem = warning ? { cause: 'BadAnnotation', stalled: false, reason: warning } : firstProblem(context);
  if (!overdue) return problem ?? parts.lesserProblem(context) ?? raisedProblem(context);
  const why = problem?.reason ?? context.decisions.lifecycle?.reason ?? overdue.waitedFor;
  const reason = `${overdue.reason}. ${why}${problem?.stalled ? '' : `. ${remedyFor(problem?.cause)}`}`;
  return { cause: problem?.cause ?? 'DeadlinePassed', stalled: true, reason };
}

/** A command that keeps failing is told, whatever its region. A write of status that works has ended that failure. */
function failingCommand({ backoffs }: CommonContext, told: string): string | undefined {
  const failing = Object.values(backoffs).find(
    ({ region, problem, reason }) => problem && region !== 'reporting' && !told.includes(reason),
  );
  return failing && `${failing.type} keeps failing: ${failing.reason}`;
}

/** `status.step`. */
export function stepOf(parts: StatusParts, context: CommonContext, problem?: ReportedProblem): string {
  const main = mainStepOf(parts, context, problem);
  return [main, failingCommand(context, main)].filter(Boolean).join('. ');
}

function mainStepOf(parts: StatusParts, context: CommonContext, problem?: ReportedProblem): string {
  const { observation, state } = context;
  const activity = activityOf(context);
  if (state === 'Paused' && observation.pause) {
    const doing = activity ?? describePause(parts, context, observation.pause);
    return problem?.reason.includes(doing) ? problem.reason : [problem?.reason, doing].filter(Boolean).join('. ');
  }
  const restoring = state === 'Restoring' ? parts.describeRestoring?.(observation) : undefined;
  const settled = state === 'Running' ? parts.describeRunning(observation) : [restoring ?? state];
  return problem?.reason ?? activity ?? settled.filter(Boolean).join('. ');
}

export function changesAwaitingWindow(observation: CommonObservation, changes: Change[]): string[] {
  return changes.filter((change) => waitsForWindow(observation, change)).map(describeChange);
}

/** What a pause holds back of operations, of changes, and of these rules' commands. */
export function describeHeldBack(
  { operations }: CommonObservation,
  changes: Change[],
  repairs: (Decision<Command> & { rule?: string })[],
): string[] {
  return [
    ...operations.map(({ metadata }) => `the operation ${metadata.name}`),
    ...changes.map(describeChange),
    ...repairs
      .filter(({ command, rule }) => command && rule !== 'noteAppliedSpec')
      .map(({ reason }) => reason.replace(/^./, (first) => first.toLowerCase())),
  ];
}
