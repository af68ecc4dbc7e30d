import { vacateScript } from '../../../runtimes/hosts/scripts.ts';
import { type Actor, done } from '../../common/actor.ts';
import { hostsOf, onHost } from './on-host.ts';

export const vacateHost: Actor<'VacateHost'> = async ({ address, keepVolumes }, tools) => {
  await onHost(address, vacateScript(hostsOf(tools).cluster, keepVolumes), tools);
  return done;
};
