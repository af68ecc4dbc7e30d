import type { KubeConfig } from '@kubernetes/client-node';
import { readSSHLogin } from './actors/user-secrets.ts';
import type { Cluster } from './api/cluster.ts';
import { isHosted } from './api/host-names.ts';
import { names } from './api/names.ts';
import { HostRuntime } from './hosts/host-runtime.ts';
import type { Kube } from './kube/client.ts';
import type { Connection } from './kube/connection.ts';
import { attachToPod, execInPod } from './kube/exec.ts';
import { getObject } from './kube/read.ts';
import type { Runtime } from './runtime.ts';

function podRuntime(config: KubeConfig, namespace: string): Runtime {
  return {
    report: (_, objects) => ({ objects }),
    client: (kube) => kube,
    executor: (signal) => (instance, command, stdin) =>
      execInPod(config, { namespace, pod: names.pod(instance), command, stdin, signal }),
    attach: (instance, command, terminal) =>
      attachToPod(config, { namespace, pod: names.pod(instance), command }, terminal),
    lookOnce: () => Promise.resolve(),
    stop: () => undefined,
  };
}

/** With `onChange`, it watches what Kubernetes does not. */
export function runtimeOf(cluster: Cluster, connection: Connection, onChange?: () => void): Runtime {
  if (!isHosted(cluster)) return podRuntime(connection.config, cluster.namespace);
  const reader = {
    observation: { cluster },
    kube: { get: ((address) => getObject(connection, address)) as Kube['get'] },
  };
  return new HostRuntime(
    cluster,
    ({ address, sshPort, credentialsSecret }) =>
      readSSHLogin(reader, { host: address, port: sshPort, credentialsSecret }),
    onChange,
  );
}
