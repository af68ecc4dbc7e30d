import type { PrimaryWAL } from '../../../api/postgres/contract/commands.ts';
import type { VolumeReport } from '../../../api/postgres/contract/gate.ts';
import { SECOND } from '../../../lib/time.ts';
import { parseLSN } from '../../../observe/postgres/lsn.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { ProbeResult } from '../../../observe/postgres/probe.ts';
import { diagnosisOf } from '../../common/diagnosis/diagnoses.ts';
import { isFollowing, primaryOf } from '../members/health.ts';
import { divergenceOf } from './divergence.ts';

/** Patroni gets this long to rewind or reconnect it. */
const PATIENCE_MS = 20 * SECOND;
const FRESH_MS = 60 * SECOND;
const WAL_IS_GONE = 'the primary no longer has the WAL that it needs';

/** Patroni may still tell the timeline from before a rewind. And the files of a running server change as they are read. */
function isAtWork({ pod }: Instance, { server, volume }: ProbeResult): boolean {
  return !!pod?.member?.streaming || (!!server && volume?.holds === 'unreadable');
}

function hasLasted(mine: ProbeResult, theirs: ProbeResult, now: number): boolean {
  return mine.at - mine.unchangedSince >= PATIENCE_MS && now - Math.min(mine.at, theirs.at) <= FRESH_MS;
}

function compare(copy: VolumeReport, wal: PrimaryWAL, systemID?: string): string | undefined {
  if (copy.holds !== 'data') return copy.holds === 'unreadable' ? 'its data directory cannot be read' : undefined;
  // Another cluster's data is not ours to replace.
  if (copy.systemID !== systemID) return undefined;
  const [position, fork] = [parseLSN(copy.lsn), wal.history[copy.timeline]];
  const hasDiverged = copy.timeline !== wal.timeline && (!fork || position >= parseLSN(fork));
  if (hasDiverged) return 'it has diverged from the primary, and could not be rewound';
  return position < wal.oldest ? WAL_IS_GONE : undefined;
}

/** A rewind copies the primary's latest WAL, so the disk looks current even if WAL from before that is missing. */
function refusedWAL(observation: Observation, instance: Instance, copy: VolumeReport): string | undefined {
  const isOurs = copy.holds === 'data' && copy.systemID === observation.store.systemID;
  const isRefused = /requested WAL segment \w+ has already been removed/.test(
    diagnosisOf(observation, instance).logged ?? '',
  );
  return isOurs && isRefused && instance.pod?.member?.state === 'starting' ? WAL_IS_GONE : undefined;
}

/** Evidence, from the replica's disk and the primary's, that waiting will not help. Silence alone is never enough. */
export function whyItCannotRejoin(observation: Observation, instance: Instance): string | undefined {
  const primary = primaryOf(observation);
  if (!primary?.pod || instance === primary || isFollowing(observation, instance)) return undefined;
  const [mine, { probe: theirs, member }] = [instance.pod?.probe, primary.pod];
  const wal = theirs?.server?.wal;
  if (!mine?.volume || !theirs || !wal || wal.timeline !== member?.timeline) return undefined;
  if (member.awaitsFirstCheckpoint) return undefined;
  // It may have the only copy of some commits.
  if (divergenceOf(observation, instance)) return undefined;
  if (isAtWork(instance, mine) || !hasLasted(mine, theirs, observation.now)) return undefined;
  return compare(mine.volume, wal, observation.store.systemID) ?? refusedWAL(observation, instance, mine.volume);
}
