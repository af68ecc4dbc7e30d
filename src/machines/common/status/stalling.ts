import type { ProgressStatus } from '../../../api/common/cluster-status.ts';
import type { Run } from '../../../api/common/run.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE, timestamp } from '../../../lib/time.ts';
import { activeDecisionOf, type ReportedProblem } from '../../cluster/progress.ts';
import type { CommonContext } from '../../cluster/types.ts';
import { STALLED_AFTER_MS } from '../diagnosis/problems.ts';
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

function waitOf(context: CommonContext, problem: ReportedProblem | undefined, runs: Run[]): Wait | undefined {
  if (problem) return { gist: problem.cause, reason: problem.reason, limitMs: STALLED_AFTER_MS };
  const { reason, isLengthy } = activeDecisionOf(context) ?? {};
  if (reason && isLengthy) return { gist: reason, reason, limitMs: LENGTHY_STALLED_AFTER_MS };
  // What follows a colon is another program's last error, which may differ each time.
  if (reason) return { gist: reason.replace(/: .*/s, ''), reason, limitMs: STALLED_AFTER_MS };
  const said = runs
    .map(({ kind, metadata, status }) => `The ${kind} ${metadata.name} is still at "${status?.message}"`)
    .join('. ');
  return said ? { gist: said, reason: said, limitMs: LENGTHY_STALLED_AFTER_MS } : undefined;
}

/** Notes how far the cluster has come, and makes the problem a stall if that was too long ago. */
export function watchProgress(
  context: CommonContext,
  problem?: ReportedProblem,
  runs: Run[] = [],
): { progress?: ProgressStatus; problem?: ReportedProblem } {
  const { now, cluster, resource } = context.observation;
  const wait = waitOf(context, problem, runs);
  if (!wait) return { problem };
  const mark = digest([resource.metadata.generation, wait.gist]).slice(0, 8);
  const { at = '', seen = [] } = cluster.status.progress ?? {};
  if (!seen.includes(mark))
    return { problem, progress: { at: timestamp(now), seen: [...seen, mark].slice(-MOST_SEEN) } };
  if (problem?.stalled || now - Date.parse(at) < wait.limitMs) return { problem, progress: { at, seen } };
  const reason = `No progress in ${wait.limitMs / MINUTE} minutes. ${wait.reason}. ${remedyFor(problem?.cause)}`;
  return { progress: { at, seen }, problem: { cause: problem?.cause ?? 'DeadlinePassed', stalled: true, reason } };
}
