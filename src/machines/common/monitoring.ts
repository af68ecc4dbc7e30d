import type { ReportedProblem } from '../cluster/progress.ts';

/** A failing query is none: its table may come with an application that waits for Ready. */
export function monitoringProblem({
  cluster,
}: {
  cluster: { status: { monitoring?: { problem?: string } } };
}): ReportedProblem | undefined {
  const problem = cluster.status.monitoring?.problem;
  return problem
    ? { cause: 'BadMonitoring', stalled: true, reason: `Monitoring is not in force: ${problem}` }
    : undefined;
}
