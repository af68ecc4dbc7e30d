import type { KubeConfig } from '@kubernetes/client-node';
import { names } from '../../api/postgres/names.ts';
import { attachToPod, execInPod } from '../../kube/exec.ts';
import type { Runtime } from '../runtime.ts';

export function podRuntime(config: KubeConfig, namespace: string): Runtime {
  return {
    report: (_, objects) => ({ objects }),
    client: (kube) => kube,
    executor: (signal) => (instance, command, stdin) =>
      execInPod(config, { namespace, pod: names.pod(instance), command, stdin, signal }),
    attach: (instance, command, terminal) =>
      attachToPod(config, { namespace, pod: names.pod(instance), command }, terminal),
    refresh: () => Promise.resolve(),
    stop: () => undefined,
  };
}
