import type { FollowSource } from '../../../actors/postgres/importing/follow-source.ts';
import type { WatchCopy } from '../../../actors/postgres/importing/watch-copy.ts';
import { type ImportStatus, isImporting, wantedImport } from '../../../api/postgres/import-status.ts';
import { names } from '../../../api/postgres/names.ts';
import { digest } from '../../../lib/digest.ts';
import { SECOND } from '../../../lib/time.ts';
import { type Observation, runsFirstImage } from '../../../observe/postgres/observation.ts';
import { instanceNamed } from '../../common/members.ts';
import { lastResultOf, pollEvery, pollTask } from '../../common/polling.ts';
import { dataVersion, writerOf } from '../members/health.ts';
import { scratchPodOf } from '../tasks/scratch.ts';
import type { Rule } from '../types.ts';
import { importTaskOf } from './operations.ts';

// The primary does the work by itself, so that none of it waits for the operator. These rules ask, and record.

const POLL_MS = 10 * SECOND;
/** Data that status knows no import of is asked for this long, since its first answer may be empty. */
const ASK_FOR_MS = 20 * SECOND;

/** The instance or the scratch pod whose volume is being filled. */
function filling(observation: Observation): string | undefined {
  const { name, status } = observation.cluster;
  if (status.restore?.stage === 'filling')
    return scratchPodOf(observation, 'restore')?.reachable ? names.scratch(name, 'restore') : undefined;
  const instance = status.source?.phase === 'Running' ? instanceNamed(observation, status.source.instance) : undefined;
  return instance?.pod?.reachable ? instance.name : undefined;
}

export const watchCopy: Rule<WatchCopy> = (observation) => {
  const instance = isImporting(observation.cluster) && filling(observation);
  if (!instance) return undefined;
  const poll = { key: 'first copy', version: instance };
  return pollEvery(observation, poll, POLL_MS, { type: 'WatchCopy', instance }, 'Measuring the first copy');
};

const isSteady = ({ stage, databases, verifying }: Partial<ImportStatus> = {}): boolean =>
  (stage === 'following' || stage === 'reversing') &&
  !!databases?.every(({ isStreaming }) => isStreaming) &&
  !verifying;

function askedPrimary(observation: Observation): string | undefined {
  const [{ cluster }, primary] = [observation, writerOf(observation)];
  const isDue = cluster.status.import ? isImporting(cluster) : wantedImport(cluster);
  return isDue && primary?.pod?.reachable && !runsFirstImage(primary) && !cluster.status.restore
    ? primary.name
    : undefined;
}

export const followSource: Rule<FollowSource> = (observation) => {
  const { cluster } = observation;
  const [known, wanted, primary] = [cluster.status.import, wantedImport(cluster), askedPrimary(observation)];
  if (!primary) return undefined;
  const command = {
    type: 'FollowSource',
    primary,
    connectionSecret: wanted?.connectionSecret ?? known?.connectionSecret,
    end: !wanted && !observation.pause,
    task: importTaskOf(observation),
  } as const;
  const poll = { key: 'import', version: digest([command, dataVersion(observation), known?.stage, known?.reopenSQL]) };
  const last = lastResultOf(observation, poll);
  // Kept volumes may be in the middle of an import, and so may a cluster that a backup tool brought back.
  if (!known && last && last.at - last.since > ASK_FOR_MS) return undefined;
  return isSteady(known) && !command.task && !command.end
    ? pollEvery(observation, poll, POLL_MS, command, 'Measuring the import')
    : pollTask(observation, poll, command, 'Following the import');
};
