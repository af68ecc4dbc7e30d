import { FINALIZER } from '../../api/common/names.ts';
import { exactReferenceTo } from '../../api/common/objects.ts';
import { hasStatus } from '../../kube/connection.ts';
import { type Command, type CommonActor, done, retry } from './actor.ts';

export type SetFinalizer = Command<'SetFinalizer', { present: boolean }>;

export const SetFinalizer: CommonActor<SetFinalizer> = {
  type: 'SetFinalizer',
  run: async ({ present }, { observation: { resource }, kube }) => {
    const others = (resource.metadata.finalizers ?? []).filter((finalizer) => finalizer !== FINALIZER);
    const finalizers = present ? [...others, FINALIZER] : others;
    try {
      await kube.patch(exactReferenceTo(resource), { metadata: { finalizers } });
      return done;
    } catch (error) {
      // The write that ends a cluster is answered with the cluster as it was, so the cache has it until the watch says so.
      if (hasStatus(error, 404)) return retry('the cluster is gone');
      throw error;
    }
  },
};
