import type { Reference } from '../../api/common/objects.ts';
import { storeOf } from '../../api/common/repository.ts';
import { withEarlierResult } from '../../api/common/run.ts';
import type { RedisRepository, RedisRestore } from '../../api/redis/backup-spec.ts';
import type { RedisBackup } from '../../api/redis/backup.ts';
import {
  describeNoRepository,
  nameTagOf,
  ownRepository,
  tagsOf,
  taskPod,
  withPath,
} from '../../builders/redis/task-pod.ts';
import { type Command, done, Refusal } from '../common/actor.ts';
import { requireClaim } from '../common/require-claim.ts';
import { failOperation } from '../common/write-run.ts';
import type { RedisActor, RedisTools } from './actor.ts';

interface Located {
  repository: RedisRepository;
  backup: string;
}

async function referredTo(name: string, { kube, observation }: RedisTools): Promise<Located> {
  const found = (await kube.get({ kind: 'RedisBackup', namespace: observation.cluster.namespace, name })) as
    | RedisBackup
    | undefined;
  if (!found) throw new Refusal('NoBackup', `there is no RedisBackup ${name}`);
  const { repository, backup, phase = 'Pending' } = (withEarlierResult(found) as RedisBackup).status ?? {};
  if (!repository || !backup)
    throw new Refusal('NoBackup', `the RedisBackup ${name} has stored nothing: it is ${phase}`);
  return { repository: repository as RedisRepository, backup: backup.id };
}

async function locate({ repository: given, backup, backupRef }: RedisRestore, tools: RedisTools): Promise<Located> {
  if (backupRef) return referredTo(backupRef, tools);
  const { cluster } = tools.observation;
  const repository = given && storeOf(given) ? withPath(given, cluster) : ownRepository(cluster, given?.name);
  if (!repository) throw new Refusal('NoRepository', describeNoRepository(cluster, given?.name));
  return { repository, backup };
}

export type LoadBackup = Command<
  'LoadBackup',
  { of: string; kind: 'drill' | 'restore'; restore: RedisRestore; operation?: Reference }
>;

/** Starts the pod that fetches a backup and loads it. An operation whose backup cannot be named has failed. */
export const LoadBackup: RedisActor<LoadBackup> = {
  type: 'LoadBackup',
  run: async ({ of, kind, restore, operation }, tools) => {
    const { cluster } = tools.observation;
    try {
      const { repository, backup } = await locate(restore, tools);
      if (repository.volume) await requireClaim(repository.volume.claimName, tools);
      // Other groups may share the repository. An earlier one's of this name may be restored, but prove nothing.
      const own = kind === 'drill' ? tagsOf(cluster) : [nameTagOf(cluster)];
      const isOwn = !!operation && !storeOf(restore.repository) && /^(latest|oldest)$/.test(backup);
      await tools.kube.apply(taskPod(cluster, of, repository, { kind, backup, tags: isOwn ? own : [] }));
      return done;
    } catch (error) {
      if (!operation || !(error instanceof Refusal)) throw error;
      return failOperation(operation, `Refused: ${error.message}`, tools);
    }
  },
};
