import type { CommonContext, Problem, Region, RuleDecision } from './types.ts';

const WORKING_REGIONS: Region[] = ['lifecycle', 'hosts', 'upkeep', 'routing'];

export type ReportedProblem = Problem & { reason: string };

/** What is wrong in these regions, the worst first. A failed command counts until it succeeds, even while it is retried. */
export function problemsIn(
  { decisions, backoffs }: CommonContext,
  regions: Region[] = WORKING_REGIONS,
): ReportedProblem[] {
  const failed = Object.values(backoffs).filter(({ region }) => regions.includes(region));
  // What is wrong with a host is the cause of whatever else fails there.
  const deepest = regions.includes('hosts') ? (decisions.hosts ?? []) : [];
  return [deepest, ...failed, ...regions.flatMap((region) => decisions[region] ?? [])]
    .flat()
    .flatMap(({ problem, reason }) => (problem ? [{ ...problem, reason }] : []))
    .sort((a, b) => Number(b.stalled) - Number(a.stalled));
}

/** One that a rule has raised in a region whose failed commands say nothing of the cluster's health. */
export function raisedProblem(context: CommonContext): ReportedProblem | undefined {
  return problemsIn({ ...context, backoffs: {} }, ['checking', 'operations', 'drills', 'import'])[0];
}

/** What it is doing or waiting for, if anything. A command says more than a wait. */
export function activeDecisionOf({ decisions }: CommonContext): RuleDecision | undefined {
  const all = WORKING_REGIONS.flatMap((region) => decisions[region] ?? []);
  return all.find(({ command }) => command) ?? all[0];
}

export const activityOf = (context: CommonContext): string | undefined => activeDecisionOf(context)?.reason;
