import type { Manifest } from '../../api/common/objects.ts';
import { hasStatus } from '../../kube/connection.ts';
import { messageOf } from '../../lib/message.ts';
import { type Command, done } from '../common/actor.ts';
import { updateStatus } from '../common/write-status.ts';
import type { RedisActor } from './actor.ts';

export type StartPurge = Command<'StartPurge', { manifest: Manifest; repository: string }>;

export const StartPurge: RedisActor<StartPurge> = {
  type: 'StartPurge',
  run: async ({ manifest, repository }, tools) => {
    try {
      await tools.kube.apply(manifest);
    } catch (error) {
      // A namespace that is being deleted takes no pod, so its backups stay.
      if (!hasStatus(error, 403)) throw error;
      const { resource, cluster } = tools.observation;
      const message = `The backups in ${repository} stay: ${messageOf(error)}`;
      await tools.kube.postEvent(resource, { type: 'Warning', reason: 'BackupsKept', message }).catch(() => undefined);
      await updateStatus({ purged: [...(cluster.status.purged ?? []), repository] }, tools);
    }
    return done;
  },
};
