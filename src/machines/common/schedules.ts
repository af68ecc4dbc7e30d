import type { RemoveResource } from '../../actors/common/remove-resource.ts';
import type { RequestRun } from '../../actors/common/request-run.ts';
import type { WriteStatus } from '../../actors/common/write-status.ts';
import type { ScheduleStatus } from '../../api/common/cluster-status.ts';
import type { CommonCluster } from '../../api/common/cluster.ts';
import { cronRefusal, nextRun } from '../../api/common/cron.ts';
import { labels } from '../../api/common/names.ts';
import { asMade, isFinished, type Run } from '../../api/common/run.ts';
import type { CommonSchedule } from '../../api/common/schedule.ts';
import { runRequest } from '../../builders/common/run-request.ts';
import { canonical, digest } from '../../lib/digest.ts';
import { timestamp } from '../../lib/time.ts';
import { type CommonObservation, hasCome } from '../../observe/common/observation.ts';
import type { ReportedProblem } from '../cluster/progress.ts';
import type { Decision, RuleResult } from '../cluster/types.ts';
import { remove } from './child-objects.ts';
import { warningEvent } from './decisions.ts';
import { statusChange } from './status/status-change.ts';

const KEPT_RUNS = 10;

export const runsLabelled = (runs: Run[], label: string, value: string): Run[] =>
  runs.filter(({ metadata }) => metadata.labels?.[label] === value);

/** A schedule that is new, edited or resumed counts from now. */
export function entryOf({ cluster, now }: CommonObservation, schedule: CommonSchedule): ScheduleStatus {
  const { name, cron, timeZone, suspend } = schedule;
  const key = digest([cron, timeZone]);
  const known = cluster.status.schedules?.find((entry) => entry.name === name);
  const entry = { name, key, lastRunAt: known?.lastRunAt };
  if (suspend) return entry;
  if (known?.key === key && known.nextRunAt) return known;
  return cronRefusal(schedule) ? entry : { ...entry, nextRunAt: timestamp(nextRun(schedule, now)) };
}

/** The run is named by its time, so one that was made just before the operator died is not made twice. */
function runDue(
  observation: CommonObservation,
  schedule: CommonSchedule,
  all: Run[],
  entries: ScheduleStatus[],
): Decision<RequestRun | WriteStatus>[] {
  const { cluster, now } = observation;
  const entry = entries.find(({ name }) => name === schedule.name);
  if (!entry?.nextRunAt || !hasCome(observation, Date.parse(entry.nextRunAt))) return [];
  const { type, repository } = schedule;
  const name = `${schedule.name}.${entry.nextRunAt.replace(/\D/g, '').slice(0, 12)}`;
  const manifest = runRequest(cluster, { name, type, repository, labels: { [labels.schedule]: schedule.name } });
  const runs = runsLabelled(all, labels.schedule, schedule.name);
  const isMade = runs.some(({ metadata }) => metadata.name === manifest.metadata.name);
  const busy = runs.find((run) => !isFinished(run));
  if (!isMade && !busy)
    return [
      { reason: `The schedule ${schedule.name} is due`, command: { type: 'RequestRun', subject: name, manifest } },
    ];
  // From now, so that all the runs that were missed make one.
  const next = {
    ...entry,
    lastRunAt: isMade ? entry.nextRunAt : entry.lastRunAt,
    nextRunAt: timestamp(nextRun(schedule, now)),
  };
  const skipped = `The schedule ${schedule.name} skips ${entry.nextRunAt}, since ${busy?.metadata.name} has not ended`;
  const changes = { schedules: entries.map((each) => (each === entry ? next : each)) };
  return [
    statusChange(
      `The schedule ${schedule.name} runs next at ${next.nextRunAt}`,
      changes,
      isMade ? [] : warningEvent('RunSkipped', skipped),
    ),
  ];
}

export function runSchedules(
  observation: CommonObservation,
  schedules: CommonSchedule[],
  runs: Run[],
): RuleResult<RequestRun | WriteStatus> {
  const entries = schedules.map((schedule) => entryOf(observation, schedule));
  if (canonical(entries) !== canonical(observation.cluster.status.schedules ?? []))
    return statusChange('Noting when the schedules run', { schedules: entries.length > 0 ? entries : undefined });
  return schedules.flatMap((schedule) => runDue(observation, schedule, runs, entries));
}

export function keepLast(runs: Run[], keep = KEPT_RUNS): Decision<RemoveResource>[] {
  const finished = runs.filter(isFinished).sort(asMade);
  // However many have failed since, the last good one stays listed.
  const lastGood = finished.findLast(({ status }) => status?.phase === 'Succeeded');
  const surplus = finished.slice(0, -keep).filter((run) => run !== lastGood);
  return surplus.flatMap((run) => remove(run, `only the last ${keep} runs are kept`));
}

export const pruneScheduled = (schedules: CommonSchedule[], runs: Run[]): Decision<RemoveResource>[] =>
  schedules.flatMap(({ name, keep }) => keepLast(runsLabelled(runs, labels.schedule, name), keep));

export const nextRunsOf = ({ cluster }: CommonObservation): string[] =>
  cluster.status.schedules?.flatMap(({ nextRunAt }) => nextRunAt ?? []) ?? [];

export function scheduleProblem(
  { status }: CommonCluster,
  { schedules, repositories }: { schedules: CommonSchedule[]; repositories: unknown[] },
): ReportedProblem | undefined {
  if (schedules[0] && repositories.length === 0) {
    const reason = `The schedule ${schedules[0].name} has no repository: backup.repositories is empty, and no default is in force`;
    return { cause: 'BadSchedule', stalled: true, reason };
  }
  const unscheduled = schedules.filter(
    ({ name }) => !status.schedules?.some((entry) => entry.name === name && entry.nextRunAt),
  );
  const [bad] = unscheduled.flatMap((schedule): ReportedProblem[] => {
    const refusal = cronRefusal(schedule);
    return refusal
      ? [{ cause: 'BadSchedule', stalled: true, reason: `The schedule ${schedule.name}: ${refusal}` }]
      : [];
  });
  return bad;
}
