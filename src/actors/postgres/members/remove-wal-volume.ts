import type { Reference } from '../../../api/common/objects.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type RemoveWALVolume = Command<'RemoveWALVolume', { target: Reference; dataClaim: string }>;

/** The API server is asked first, since the cache does not show a claim that has lost its label. */
export const RemoveWALVolume: Actor<RemoveWALVolume> = {
  type: 'RemoveWALVolume',
  run: async ({ target, dataClaim }, { kube }) => {
    if (await kube.get({ kind: 'PersistentVolumeClaim', namespace: target.namespace, name: dataClaim }))
      return retry(`${dataClaim} is still there`);
    await kube.remove(target);
    return done;
  },
};
