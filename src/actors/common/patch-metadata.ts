import type { Reference } from '../../api/common/objects.ts';
import { type Command, type CommonActor, done } from './actor.ts';

export type PatchMetadata = Command<
  'PatchMetadata',
  { target: Reference; labels?: Record<string, string | null>; annotations?: Record<string, string | null> }
>;

export const PatchMetadata: CommonActor<PatchMetadata> = {
  type: 'PatchMetadata',
  run: async ({ target, labels, annotations }, { kube }) => {
    await kube.patch(target, { metadata: { labels, annotations } });
    return done;
  },
};
