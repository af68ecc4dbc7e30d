import type { KubeConfig } from '@kubernetes/client-node';
import { readSSHLogin } from './actors/user-secrets.ts';
import type { Cluster } from './api/cluster.ts';
import { isHosted } from './api/host-names.ts';
import type { HostsView } from './api/host-report.ts';
import { names } from './api/names.ts';
import type { LiveObject } from './api/objects.ts';
import { HostRuntime } from './hosts/host-runtime.ts';
import type { Client, Kube } from './kube/client.ts';
import type { Connection } from './kube/connection.ts';
import { attachToPod, execInPod } from './kube/exec.ts';
import { getObject } from './kube/read.ts';
import type { Executor, Terminal } from './postgres/executor.ts';

export interface RuntimeReport {
  objects: LiveObject[];
  hosts?: HostsView;
  /** It has yet to have its first look. */
  pending?: boolean;
}

/**
 * Where instances run. Both speak of an instance as a workload, a claim and a pod, so that rules and actors need not
 * know which they have.
 */
export interface Runtime {
  /** All of the cluster's objects, given those that Kubernetes has. */
  report(cluster: Cluster, cached: LiveObject[], now: number): RuntimeReport;
  /** Ensures, stops and removes them. */
  client(kube: Client): Kube;
  executor(signal: AbortSignal): Executor;
  /** Runs a command for a person, and gives its exit code. */
  attach(instance: string, command: string[], terminal: Terminal): Promise<number>;
  /** For a command, which does not watch. */
  lookOnce(): Promise<void>;
  stop(): void;
}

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
