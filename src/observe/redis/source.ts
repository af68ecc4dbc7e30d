import { isRunning } from '../../api/common/run.ts';
import { type RedisRestore, redisRestore } from '../../api/redis/backup-spec.ts';
import type { Follow } from '../../api/redis/failover-spec.ts';
import type { RedisOperation } from '../../api/redis/operation.ts';
import { digest } from '../../lib/digest.ts';
import { memoize } from '../../lib/memoize.ts';
import type { RedisObservation } from './observation.ts';

/** Where the master is to get its keys from, in place of those that it has. */
export interface KeySource {
  id: string;
  restore?: RedisRestore;
  follow?: Follow;
  /** For a restore in place. */
  operation?: RedisOperation;
}

/** Whether a new group's volumes have keys already is not known yet. */
export const isSourceUndecided = ({ cluster: { spec, status } }: RedisObservation): boolean =>
  !!spec.source && !status.source && !status.dataID;

export const wantedSource = memoize((observation: RedisObservation): KeySource | undefined => {
  const [{ spec, status, uid }, [operation]] = [observation.cluster, observation.operations];
  if (status.source?.phase === 'Copying') return spec.source && { id: digest([uid, spec.source]), ...spec.source };
  if (operation?.spec.type !== 'Restore' || !isRunning(operation) || operation.status?.clusterUID !== uid)
    return undefined;
  const [id, { restore = redisRestore.parse({}) }] = [operation.metadata.uid, operation.spec];
  return status.source?.operation === id ? undefined : { id, restore, operation };
});
