import { deleteVolumeScript } from '../../../runtimes/hosts/scripts.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { onHost } from './on-host.ts';

export type DeleteVolume = Command<'DeleteVolume', { address: string; name: string }>;

export const DeleteVolume: Actor<DeleteVolume> = {
  type: 'DeleteVolume',
  run: async ({ address, name }, tools) => {
    await onHost(address, deleteVolumeScript(name), tools);
    return done;
  },
};
