import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { RequestRun } from '../../../actors/common/request-run.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import { labels } from '../../../api/common/names.ts';
import type { Schedule } from '../../../api/postgres/backup-spec.ts';
import { type Cluster, isStandby } from '../../../api/postgres/cluster.ts';
import { keepLast, pruneScheduled, runSchedules, runsLabelled } from '../../common/schedules.ts';
import type { Rule } from '../types.ts';

/** A standby cluster takes no backups. */
export const schedulesOf = (cluster: Cluster): Schedule[] =>
  cluster.spec.backup.schedules.map((each) =>
    isStandby(cluster) && each.type !== 'drill' ? { ...each, suspend: true } : each,
  );

export const schedules: Rule<RequestRun | WriteStatus> = (observation) =>
  runSchedules(observation, schedulesOf(observation.cluster), [...observation.backups, ...observation.drills]);

export const pruneRuns: Rule<RemoveResource> = ({ cluster, backups, drills }) => [
  ...pruneScheduled(cluster.spec.backup.schedules, [...backups, ...drills]),
  ...keepLast(runsLabelled(backups, labels.baseline, 'true')),
];
