import type { Reference } from '../../api/common/objects.ts';
import { type Command, type CommonActor, done } from './actor.ts';

export type StopInstance = Command<'StopInstance', { instance: string; target: Reference }>;

/** Scales the workload to nothing. That is drift, so upkeep starts it again when the pause ends. */
export const StopInstance: CommonActor<StopInstance> = {
  type: 'StopInstance',
  run: async ({ target }, { kube }) => {
    await kube.patch(target, { spec: { replicas: 0 } });
    return done;
  },
};
