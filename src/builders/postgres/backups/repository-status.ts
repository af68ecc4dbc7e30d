import type { OwnRepository } from '../../../api/common/repository.ts';
import { MAX_LISTED_BACKUPS, type RepositoryStatus } from '../../../api/postgres/backup-status.ts';
import type { Contents, FoundBackup, Survey } from '../../../api/postgres/contract/backups.ts';
import { digest } from '../../../lib/digest.ts';
import { timestamp } from '../../../lib/time.ts';
import { timelineOf } from '../../../observe/postgres/lsn.ts';
import { storedBackupOf } from '../../../observe/postgres/task.ts';

const MAX_LISTED_GAPS = 10;

export const repositoryKey = ({ s3, encryptionSecret }: OwnRepository): string => digest([s3, encryptionSecret]);

const timeOf = (seconds?: number): string | undefined => (seconds ? timestamp(seconds * 1000) : undefined);

function recovery({ backups, gaps, progress }: Contents, dataID?: string): Partial<RepositoryStatus> {
  const archive = backups.findLast((backup) => backup.archive)?.archive;
  const physical = backups.filter((backup) => archive && backup.archive === archive);
  const gapsAfter = ({ walFrom = '' }: FoundBackup): Contents['gaps'] =>
    gaps.filter(({ resumesAt }) => resumesAt > walFrom);
  const [oldest, newest] = [physical[0], physical.at(-1)];
  const ahead = newest ? gapsAfter(newest) : [];
  const first = physical.find((backup) => gapsAfter(backup).length === ahead.length);
  // A backup's end is known to the second.
  const from = first && first.finished + 1;
  const to = ahead[0]?.from ?? progress?.closed;
  return {
    recoverableFrom: timeOf(from),
    recoverableTo: timeOf(from && to && Math.max(from, to)),
    gaps: (oldest ? gapsAfter(oldest) : [])
      .slice(-MAX_LISTED_GAPS)
      .map((gap) => ({ from: timeOf(gap.from), to: timeOf(gap.to) })),
    needsFullBackup: !physical.some((backup) => backup.dataID === dataID && gapsAfter(backup).length === 0),
  };
}

export const isStrayWAL = (segment: string | undefined, strayTimelines: number[]): boolean =>
  !!segment && strayTimelines.includes(timelineOf(segment));

/** What could not be read stays as it was last seen, unless the repository has turned out to be another cluster's. */
export function repositoryStatusOf(
  repository: OwnRepository,
  { problem, contents: found, dropped }: Survey,
  last?: RepositoryStatus,
  dataID?: string,
  strayTimelines: number[] = [],
): RepositoryStatus {
  const [name, key] = [repository.name, repositoryKey(repository)];
  const before = last?.key === key && problem?.cause !== 'ArchiveConflict' ? last : undefined;
  const seen = found && {
    ...recovery(found, dataID),
    strayTimelines: strayTimelines.length > 0 ? strayTimelines : undefined,
    ...(problem || isStrayWAL(found.progress?.wal, strayTimelines)
      ? { recoverableTo: before?.recoverableTo }
      : { lastArchivedWAL: found.progress?.wal }),
    backupCount: found.backups.length,
    backups: found.backups.slice(-MAX_LISTED_BACKUPS).map(storedBackupOf),
  };
  const status = { ...before, ...seen, name, key, problem };
  if (!problem || dropped === 0) return status;
  const message = `${problem.message}. WAL is being dropped to keep the disk from filling, which leaves a gap in recovery`;
  const gaps = [...(status.gaps ?? []).filter(({ to }) => to), { from: status.recoverableTo }];
  return { ...status, gaps, problem: { ...problem, message } };
}
