import { isRunning } from '../../../api/common/run.ts';
import type { ProgressStatus } from '../../../api/postgres/cluster-status.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE, timestamp } from '../../../lib/time.ts';
import { activeDecisionOf, type ReportedProblem } from '../../cluster/progress.ts';
import { STALLED_AFTER_MS } from '../members/diagnosis.ts';
import { runsFirstImage } from '../members/health.ts';
import type { Context } from '../types.ts';
import { remedyFor } from './remedies.ts';

// Whatever the cluster is doing or waiting for, it is Stalled once it has gone too long without coming to something new.

export const LENGTHY_STALLED_AFTER_MS = 60 * MINUTE;
const MOST_SEEN = 16;

interface Wait {
  /** The same for as long as nothing has moved. */
  gist: string;
  reason: string;
  limitMs: number;
}

function waitOf(context: Context, problem?: ReportedProblem): Wait | undefined {
  const { backups, drills, instances } = context.observation;
  if (problem) return { gist: problem.cause, reason: problem.reason, limitMs: STALLED_AFTER_MS };
  const { reason, isLengthy } = activeDecisionOf(context) ?? {};
  if (reason && isLengthy) return { gist: reason, reason, limitMs: LENGTHY_STALLED_AFTER_MS };
  // What follows a colon is another program's last error, which may differ each time.
  if (reason) return { gist: reason.replace(/: .*/s, ''), reason, limitMs: STALLED_AFTER_MS };
  // The first image says nothing new for as long as a dump or a drill's check takes.
  const runs =
    context.state === 'Running' && !instances.some(runsFirstImage) ? [...backups, ...drills].filter(isRunning) : [];
  const said = runs
    .map(({ kind, metadata, status }) => `The ${kind} ${metadata.name} is still at "${status?.message}"`)
    .join('. ');
  return said ? { gist: said, reason: said, limitMs: LENGTHY_STALLED_AFTER_MS } : undefined;
}

/** Notes how far the cluster has come, and makes the problem a stall if that was too long ago. */
export function watchProgress(
  context: Context,
  problem?: ReportedProblem,
): { progress?: ProgressStatus; problem?: ReportedProblem } {
  const { now, cluster, resource } = context.observation;
  const wait = waitOf(context, problem);
  if (!wait) return { problem };
  const mark = digest([resource.metadata.generation, wait.gist]).slice(0, 8);
  const { at = '', seen = [] } = cluster.status.progress ?? {};
  if (!seen.includes(mark))
    return { problem, progress: { at: timestamp(now), seen: [...seen, mark].slice(-MOST_SEEN) } };
  if (problem?.stalled || now - Date.parse(at) < wait.limitMs) return { problem, progress: { at, seen } };
  const reason = `No progress in ${wait.limitMs / MINUTE} minutes. ${wait.reason}. ${remedyFor(problem?.cause)}`;
  return { progress: { at, seen }, problem: { cause: problem?.cause ?? 'DeadlinePassed', stalled: true, reason } };
}
