import type { PostgresBackup } from '../../../api/postgres/backup.ts';
import { type Instance, type Observation, runsFirstImage } from '../../../observe/postgres/observation.ts';
import { instanceNamed, isPromotable } from '../../common/members.ts';
import { isBroken, isDelayed, isFollowing } from '../members/health.ts';

// Which instance takes a backup.

export const MAX_ATTEMPTS = 5;

/** A dump stays on the primary, since a standby would cancel it in order to replay. */
const isForStandby = ({ cluster }: Observation, { spec }: PostgresBackup): boolean =>
  cluster.spec.backup.from === 'standby' && spec.type !== 'logical';

export function nextTaker(observation: Observation, backup: PostgresBackup, primary: Instance): Instance {
  // The last attempt is the primary's, in case it is the standbys that fail.
  const isLast = (backup.status?.attempt ?? 0) + 1 >= MAX_ATTEMPTS;
  if (!isForStandby(observation, backup) || isLast || runsFirstImage(primary)) return primary;
  const standbys = observation.instances.filter(
    (each) => isFollowing(observation, each) && !isDelayed(each) && !runsFirstImage(each),
  );
  // Commits wait for a synchronous standby, and readers for a read replica.
  const load = (each: Instance): number =>
    2 * Number(observation.store.syncStandbys.includes(each.name)) + Number(!isPromotable(each));
  return standbys.toSorted((a, b) => load(a) - load(b))[0] ?? primary;
}

/** The one that began this attempt, if it can still end it. A standby may be unready for a moment. */
export function ongoingTaker(
  observation: Observation,
  backup: PostgresBackup,
  primary: Instance,
): Instance | undefined {
  const taker = instanceNamed(observation, backup.status?.instance);
  if (!taker || taker === primary) return taker;
  const isAble = taker.pod?.reachable && !runsFirstImage(taker) && !isBroken(observation, taker);
  return isForStandby(observation, backup) && isAble ? taker : undefined;
}
