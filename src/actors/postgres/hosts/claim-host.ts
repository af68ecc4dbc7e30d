import { claimScript, markScript } from '../../../runtimes/hosts/scripts.ts';
import { type Actor, done } from '../../common/actor.ts';
import { hostsOf } from './on-host.ts';

export const claimHost: Actor<'ClaimHost'> = async ({ address, former, onlyMark }, tools) => {
  const hosts = hostsOf(tools);
  const script = onlyMark ? markScript(hosts.cluster) : claimScript(hosts.cluster, former);
  await hosts.change(address, script, tools.kube.permit(), { isOurs: false });
  return done;
};
