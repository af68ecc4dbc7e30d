import type { Reference } from '../../api/common/objects.ts';
import { type Command, type CommonActor, done } from './actor.ts';

export type RemoveResource = Command<'RemoveResource', { target: Reference }>;

export const RemoveResource: CommonActor<RemoveResource> = {
  type: 'RemoveResource',
  run: async ({ target }, { kube }) => {
    await kube.remove(target);
    return done;
  },
};
