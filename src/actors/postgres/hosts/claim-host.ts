import { claimScript, markScript } from '../../../runtimes/hosts/scripts.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { hostsOf } from './on-host.ts';

export type ClaimHost = Command<'ClaimHost', { address: string; former?: object; onlyMark: boolean }>;

export const ClaimHost: Actor<ClaimHost> = {
  type: 'ClaimHost',
  run: async ({ address, former, onlyMark }, tools) => {
    const hosts = hostsOf(tools);
    const script = onlyMark ? markScript(hosts.cluster) : claimScript(hosts.cluster, former);
    await hosts.change(address, script, tools.kube.permit(), { isOurs: false });
    return done;
  },
};
