import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { RequestRun } from '../../../actors/common/request-run.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import { cronRefusal, nextRun } from '../../../api/common/cron.ts';
import { labels } from '../../../api/common/names.ts';
import { asMade, isFinished, type Run } from '../../../api/common/run.ts';
import type { Schedule } from '../../../api/postgres/backup-spec.ts';
import type { ScheduleStatus } from '../../../api/postgres/backup-status.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import { runRequest } from '../../../builders/postgres/backups/run-request.ts';
import { canonical, digest } from '../../../lib/digest.ts';
import { timestamp } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { warningEvent } from '../../common/decisions.ts';
import { writeStatus } from '../status/write-status.ts';
import type { Rule } from '../types.ts';

const KEPT_RUNS = 10;

function runsOf({ backups, drills }: Observation, label: string, value: string): Run[] {
  return [...backups, ...drills].filter(({ metadata }) => metadata.labels?.[label] === value);
}

/** A schedule that is new, edited or resumed counts from now. */
export function entryOf({ cluster, now }: Observation, schedule: Schedule): ScheduleStatus {
  const { name, cron, timeZone, suspend, type } = schedule;
  const key = digest([cron, timeZone]);
  const known = cluster.status.schedules?.find((entry) => entry.name === name);
  const entry = { name, key, lastRunAt: known?.lastRunAt };
  if (suspend || (isStandby(cluster) && type !== 'drill')) return entry;
  if (known?.key === key && known.nextRunAt) return known;
  return cronRefusal(schedule) ? entry : { ...entry, nextRunAt: timestamp(nextRun(schedule, now)) };
}

/** The run is named by its time, so one that was made just before the operator died is not made twice. */
function runDue(
  observation: Observation,
  schedule: Schedule,
  entries: ScheduleStatus[],
): Decision<RequestRun | WriteStatus>[] {
  const { cluster, now } = observation;
  const entry = entries.find(({ name }) => name === schedule.name);
  if (!entry?.nextRunAt || Date.parse(entry.nextRunAt) > now) return [];
  const { type, repository } = schedule;
  const name = `${schedule.name}.${entry.nextRunAt.replace(/\D/g, '').slice(0, 12)}`;
  const manifest = runRequest(cluster, { name, type, repository, labels: { [labels.schedule]: schedule.name } });
  const runs = runsOf(observation, labels.schedule, schedule.name);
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
    writeStatus(
      `The schedule ${schedule.name} runs next at ${next.nextRunAt}`,
      changes,
      isMade ? [] : warningEvent('RunSkipped', skipped),
    ),
  ];
}

export const schedules: Rule<RequestRun | WriteStatus> = (observation) => {
  const { spec, status } = observation.cluster;
  const entries = spec.backup.schedules.map((schedule) => entryOf(observation, schedule));
  if (canonical(entries) !== canonical(status.schedules ?? []))
    return writeStatus('Noting when the schedules run', { schedules: entries.length > 0 ? entries : undefined });
  return spec.backup.schedules.flatMap((schedule) => runDue(observation, schedule, entries));
};

export const pruneRuns: Rule<RemoveResource> = (observation) => {
  const groups = [
    ...observation.cluster.spec.backup.schedules.map(({ name, keep }) => ({
      runs: runsOf(observation, labels.schedule, name),
      keep,
    })),
    { runs: runsOf(observation, labels.baseline, 'true'), keep: undefined },
  ];
  return groups.flatMap(({ runs, keep = KEPT_RUNS }) => {
    const finished = runs.filter(isFinished).sort(asMade);
    // However many have failed since, the last good one stays listed.
    const lastGood = finished.findLast(({ status }) => status?.phase === 'Succeeded');
    const surplus = finished.slice(0, -keep).filter((run) => run !== lastGood);
    return surplus.flatMap((run) => remove(run, `only the last ${keep} runs are kept`));
  });
};
