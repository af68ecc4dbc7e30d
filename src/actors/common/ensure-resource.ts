import { addressOf, type Manifest, referenceTo } from '../../api/common/objects.ts';
import { childOf } from '../../observe/common/observation.ts';
import { type Command, type CommonActor, done } from './actor.ts';
import { readOwn, recoverLabel } from './read-own.ts';

export type EnsureResource = Command<'EnsureResource', { manifest: Manifest }>;

export const EnsureResource: CommonActor<EnsureResource> = {
  type: 'EnsureResource',
  run: async ({ manifest }, tools) => {
    const address = addressOf(manifest);
    // The manifest was then built without knowing the object, so the rules must observe it first.
    if (await recoverLabel(address, tools)) return done;
    const live = childOf(tools.observation, address.kind, address.name) && (await readOwn(address, tools));
    await tools.kube.apply(manifest, live && referenceTo(live));
    return done;
  },
};
