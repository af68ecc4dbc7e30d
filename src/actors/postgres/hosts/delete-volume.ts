import { deleteVolumeScript } from '../../../runtimes/hosts/scripts.ts';
import { type Actor, done } from '../../common/actor.ts';
import { onHost } from './on-host.ts';

export const deleteVolume: Actor<'DeleteVolume'> = async ({ address, name }, tools) => {
  await onHost(address, deleteVolumeScript(name), tools);
  return done;
};
