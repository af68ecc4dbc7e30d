import type { Manifest, Reference } from '../../api/common/objects.ts';
import { type Command, type CommonActor, done } from './actor.ts';

export type ResizePVC = Command<'ResizePVC', { manifest: Manifest; target: Reference }>;

export const ResizePVC: CommonActor<ResizePVC> = {
  type: 'ResizePVC',
  run: async ({ manifest, target }, { kube }) => {
    await kube.apply(manifest, target);
    return done;
  },
};
