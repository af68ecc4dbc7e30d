import { HostRuntime } from '../../../runtimes/hosts/host-runtime.ts';
import type { Tools } from '../actor.ts';

export function hostsOf({ runtime }: Tools): HostRuntime {
  if (!(runtime instanceof HostRuntime)) throw new Error('this cluster has no hosts');
  return runtime;
}

/** Runs the script in that host's `dataPath`. */
export function onHost(address: string, script: string, tools: Tools): Promise<string> {
  return hostsOf(tools).change(address, script, tools.kube.permit());
}
