import type { StatusProblem } from '../../../api/common/cluster-status.ts';
import type { OwnRepository } from '../../../api/common/repository.ts';
import type { RepositoryStatus } from '../../../api/postgres/backup-status.ts';
import type { Backlog } from '../../../api/postgres/contract/backups.ts';
import { describeBytes } from '../../../lib/quantity.ts';
import { DAY, describeDuration, MINUTE, SECOND, timestamp } from '../../../lib/time.ts';

/** Every segment waits for a moment. */
const NOTICED_AFTER_SECONDS = 10;
/** A burst of writes is over by then. */
const PROBLEM_AFTER_SECONDS = 60;
const PROBLEM_WITHIN_MS = 60 * MINUTE;
const FURTHEST_MS = 30 * DAY;

/** How long that many bytes last, unless the backlog hardly grows. */
function lasting(bytes: number, { bytesPerSecond }: Backlog): number | undefined {
  const ms = (bytes / bytesPerSecond) * SECOND;
  return bytesPerSecond > 0 && ms < FURTHEST_MS ? ms : undefined;
}

function describeBacklog({ whenBehind }: OwnRepository, backlog: Backlog): string {
  const [full, givenUp] = [lasting(backlog.freeBytes, backlog), lasting(backlog.roomBytes, backlog)];
  const waits = `${describeBytes(backlog.bytes)} of WAL waits, with ${describeBytes(backlog.freeBytes)} free`;
  if (full === undefined) return waits;
  const then =
    whenBehind === 'keep'
      ? 'The database then stops, since whenBehind is keep'
      : `Unless the disk grows, that WAL is given up in about ${describeDuration(givenUp ?? 0)}`;
  return `${waits}, and at this rate the disk lasts about ${describeDuration(full)}. ${then}`;
}

/** A backlog is told with whatever else is wrong, and is a problem by itself if it will soon fill the disk. */
export function backlogStatusOf(
  repository: OwnRepository,
  backlog: Backlog | undefined,
  found: StatusProblem | undefined,
  now: number,
): Pick<RepositoryStatus, 'backlog' | 'problem'> {
  if (!backlog || backlog.waitedSeconds < NOTICED_AFTER_SECONDS) return { backlog: undefined, problem: found };
  const { segments, bytes, waitedSeconds, freeBytes } = backlog;
  const full = lasting(freeBytes, backlog);
  const isUrgent = waitedSeconds > PROBLEM_AFTER_SECONDS && (full ?? Infinity) < PROBLEM_WITHIN_MS;
  const tooSlow = { cause: 'ArchiveBehind', message: `The repository ${repository.name} takes it too slowly` };
  const problem = found ?? (isUrgent ? tooSlow : undefined);
  return {
    backlog: { segments, bytes, diskFullAt: full === undefined ? undefined : timestamp(now + full) },
    problem: problem && { ...problem, message: `${problem.message}. ${describeBacklog(repository, backlog)}` },
  };
}
