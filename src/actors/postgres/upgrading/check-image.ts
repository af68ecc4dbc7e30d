import { versionOfImage } from '../../../postgres/upgrade.ts';
import { type Command, done } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor } from '../actor.ts';

export type CheckImage = Command<'CheckImage', { instance: string; image: string }>;

/** Asks a scratch pod which major version its image has, and gives instances that image only if it is the data's. */
export const CheckImage: Actor<CheckImage> = {
  type: 'CheckImage',
  run: async ({ instance, image }, tools) => {
    const { cluster, resource } = tools.observation;
    const version = await versionOfImage(tools.run, instance);
    await updateStatus(
      version === cluster.spec.version
        ? { runningImage: image, refusedImage: undefined, poolerImage: undefined }
        : { refusedImage: { image, version, generation: resource.metadata.generation ?? 0 } },
      tools,
    );
    return done;
  },
};
