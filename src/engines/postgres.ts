import { readSSHLogin } from '../actors/postgres/user-secrets.ts';
import type { Cluster } from '../api/postgres/cluster.ts';
import { isHosted } from '../api/postgres/host-names.ts';
import type { Kube } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { getObject } from '../kube/read.ts';
import { HostRuntime } from '../runtimes/hosts/host-runtime.ts';
import { podRuntime } from '../runtimes/pods/pod-runtime.ts';
import type { Runtime } from '../runtimes/runtime.ts';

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
