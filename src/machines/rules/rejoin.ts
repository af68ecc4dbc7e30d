import { parseLSN } from '../../api/lsn.ts';
import type { Instance, Observation } from '../../api/observation.ts';
import { SECOND } from '../../api/time.ts';
import { isFollowing, primaryOf } from './health.ts';

/** Patroni gets this long to rewind or reconnect it. */
const PATIENCE_MS = 20 * SECOND;
const FRESH_MS = 60 * SECOND;

/** Evidence, from the replica's disk and the primary's, that waiting will not help. Silence alone is never enough. */
export function whyItCannotRejoin(observation: Observation, instance: Instance): string | undefined {
  const primary = primaryOf(observation);
  const [mine, theirs] = [instance.process?.probe, primary?.process?.probe];
  const [copy, wal] = [mine?.volume, theirs?.server?.wal];
  if (!mine || !theirs || !copy || !wal || instance === primary || isFollowing(observation, instance)) return undefined;
  if (mine.at - mine.unchangedSince < PATIENCE_MS || observation.now - Math.min(mine.at, theirs.at) > FRESH_MS)
    return undefined;
  if (copy.holds !== 'data') return copy.holds === 'unreadable' ? 'its data directory cannot be read' : undefined;
  // Another cluster's data is not ours to replace.
  if (copy.systemID !== observation.store.systemID || wal.timeline !== primary?.process?.member?.timeline)
    return undefined;
  const [position, fork] = [parseLSN(copy.lsn), wal.history[copy.timeline]];
  if (copy.timeline !== wal.timeline && (!fork || position >= parseLSN(fork)))
    return 'it has diverged from the primary, and could not be rewound';
  return position < wal.oldest ? 'the primary no longer has the WAL that it needs' : undefined;
}
