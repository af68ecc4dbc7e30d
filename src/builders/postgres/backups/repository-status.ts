import type { StatusProblem } from '../../../api/common/cluster-status.ts';
import { type OwnRepository, storeOf } from '../../../api/common/repository.ts';
import { MAX_LISTED_BACKUPS, type RepositoryStatus } from '../../../api/postgres/backup-status.ts';
import type { Contents, FoundBackup, Survey } from '../../../api/postgres/contract/backups.ts';
import { digest } from '../../../lib/digest.ts';
import { timestamp } from '../../../lib/time.ts';
import { timelineOf } from '../../../observe/postgres/lsn.ts';
import { storedBackupOf } from '../../../observe/postgres/task.ts';
import { backlogStatusOf } from './backlog-status.ts';

const MAX_LISTED_GAPS = 10;

type Gap = Contents['gaps'][number];

export const repositoryKey = (of: OwnRepository): string => digest([storeOf(of), of.encryptionSecret]);

const timeOf = (seconds?: number): string | undefined => (seconds ? timestamp(seconds * 1000) : undefined);

/** A hole that is being filled ends what can be restored for now, but is no gap and calls for no backup. */
function recovery({ backups, gaps, progress }: Contents, dataID?: string, filling?: Gap): Partial<RepositoryStatus> {
  const archive = backups.findLast((backup) => backup.archive)?.archive;
  const physical = backups.filter((backup) => archive && backup.archive === archive);
  const gapsAfter = ({ walFrom = '' }: FoundBackup): Gap[] => gaps.filter(({ resumesAt }) => resumesAt > walFrom);
  const lastingAfter = (backup: FoundBackup): Gap[] => gapsAfter(backup).filter((gap) => gap !== filling);
  const [oldest, newest] = [physical[0], physical.at(-1)];
  const ahead = newest ? gapsAfter(newest) : [];
  const first = physical.find((backup) => gapsAfter(backup).length === ahead.length);
  // A backup's end is known to the second.
  const from = first && first.finished + 1;
  const to = ahead[0]?.from ?? progress?.closed;
  return {
    recoverableFrom: timeOf(from),
    recoverableTo: timeOf(from && to && Math.max(from, to)),
    gaps: (oldest ? lastingAfter(oldest) : [])
      .slice(-MAX_LISTED_GAPS)
      .map((gap) => ({ from: timeOf(gap.from), to: timeOf(gap.to) })),
    needsFullBackup: !physical.some((backup) => backup.dataID === dataID && lastingAfter(backup).length === 0),
  };
}

export const isStrayWAL = (segment: string | undefined, strayTimelines: number[]): boolean =>
  !!segment && strayTimelines.includes(timelineOf(segment));

interface Circumstances {
  now: number;
  dataID?: string;
  strayTimelines?: number[];
  /** For how long a new hole may still be filled. */
  holePatienceMs?: number;
}

function holeBeingFilled(
  { gaps }: Contents,
  { now, holePatienceMs = 0 }: Circumstances,
  before?: RepositoryStatus,
): Gap | undefined {
  const last = gaps.at(-1);
  const isNew = last && !before?.gaps?.some(({ to }) => to === timeOf(last.to));
  return isNew && holePatienceMs > Math.max(now - last.to * 1000, 0) ? last : undefined;
}

/** A survey that has not ended says only that the repository is slow, which is no news if it was failing. */
function problemOf(
  { problem, isUnfinished }: Survey,
  { name }: OwnRepository,
  before?: RepositoryStatus,
): StatusProblem | undefined {
  const cause = isUnfinished && before?.problem?.cause;
  return problem ?? (cause ? { cause, message: `The repository ${name} is slow to answer` } : undefined);
}

/** What could not be read stays as it was last seen, unless the repository has turned out to be another cluster's. */
export function repositoryStatusOf(
  repository: OwnRepository,
  survey: Survey,
  last: RepositoryStatus | undefined,
  circumstances: Circumstances,
): RepositoryStatus {
  const [{ contents: found, dropped }, { now, dataID, strayTimelines = [] }] = [survey, circumstances];
  const [name, key] = [repository.name, repositoryKey(repository)];
  const before = last?.key === key && survey.problem?.cause !== 'ArchiveConflict' ? last : undefined;
  const { backlog, problem } = backlogStatusOf(repository, survey.backlog, problemOf(survey, repository, before), now);
  const seen = found && {
    ...recovery(found, dataID, holeBeingFilled(found, circumstances, before)),
    strayTimelines: strayTimelines.length > 0 ? strayTimelines : undefined,
    ...((problem && problem.cause !== 'ArchiveBehind') || isStrayWAL(found.progress?.wal, strayTimelines)
      ? { recoverableTo: before?.recoverableTo }
      : { lastArchivedWAL: found.progress?.wal }),
    backupCount: found.backups.length,
    backups: found.backups.slice(-MAX_LISTED_BACKUPS).map(storedBackupOf),
  };
  const status = { ...before, ...seen, name, key, problem, backlog };
  if (!problem || dropped === 0) return status;
  const message = `${problem.message}. WAL is being dropped to keep the disk from filling, which leaves a gap in recovery`;
  const gaps = [...(status.gaps ?? []).filter(({ to }) => to), { from: status.recoverableTo }];
  return { ...status, gaps, problem: { ...problem, message } };
}
