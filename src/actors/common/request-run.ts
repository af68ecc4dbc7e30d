import type { Manifest } from '../../api/common/objects.ts';
import { type Command, type CommonActor, done } from './actor.ts';

export type RequestRun = Command<'RequestRun', { manifest: Manifest }>;

export const RequestRun: CommonActor<RequestRun> = {
  type: 'RequestRun',
  run: async ({ manifest }, { kube }) => {
    await kube.apply(manifest);
    return done;
  },
};
