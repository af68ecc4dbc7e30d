import { vacateScript } from '../../../runtimes/hosts/scripts.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { hostsOf, onHost } from './on-host.ts';

export type VacateHost = Command<'VacateHost', { address: string; keepVolumes: boolean }>;

export const VacateHost: Actor<VacateHost> = {
  type: 'VacateHost',
  run: async ({ address, keepVolumes }, tools) => {
    await onHost(address, vacateScript(hostsOf(tools).cluster, keepVolumes), tools);
    return done;
  },
};
