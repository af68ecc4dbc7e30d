import type { Cluster } from './api/cluster.ts';
import type { Executor, Terminal } from './api/executor.ts';
import type { HostsView } from './api/host-report.ts';
import type { LiveObject } from './api/objects.ts';
import type { Client, Kube } from './kube/client.ts';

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
