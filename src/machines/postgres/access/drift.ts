import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import { VERSION } from '../../../api/operator/names.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { type Poll, type PolledCommand, type Polling, pollEvery } from '../../common/polling.ts';
import { writerOf } from '../members/health.ts';

// What was set by SQL is checked when the primary reports that its catalogs have changed.

const CHECKS = ['access', 'own roles', 'lookup', 'monitoring', 'log'] as const;

/** For a primary that does not report, and for inputs that no watch shows. */
export const DRIFT_POLL_MS = MINUTE;

interface Check {
  key: (typeof CHECKS)[number];
  inputs: unknown;
  /** If it is to be repeated though nothing is reported. */
  everyMs?: number;
}

const catalogsOf = (observation: Observation): string | undefined =>
  writerOf(observation)?.pod?.member?.serverReport?.catalogs;

export const lastChecked = ({ pollResults, cluster }: Observation, key: string): string | undefined =>
  pollResults.get(key)?.version ?? cluster.status.checks?.[key];

export function checkForDrift<const C extends PolledCommand>(
  observation: Observation,
  { key, inputs, everyMs }: Check,
  command: C,
  reason: string,
): Polling<C>[] {
  const catalogs = catalogsOf(observation);
  // Another release may want other things of the same spec.
  const version = digest([inputs, catalogs, VERSION]);
  if (catalogs && !everyMs && lastChecked(observation, key) === version) return [];
  return pollEvery(observation, { key, version }, everyMs ?? DRIFT_POLL_MS, command, reason);
}

export function checksOf(observation: Observation, others: Poll[]): Pick<ClusterStatus, 'checks'> {
  const own = CHECKS.map((key) => ({ key, version: lastChecked(observation, key) }));
  const made = [...own, ...others].flatMap(({ key, version }) => (version ? [[key, version]] : []));
  return catalogsOf(observation) && made.length > 0
    ? { checks: { ...observation.cluster.status.checks, ...Object.fromEntries(made) } }
    : {};
}
