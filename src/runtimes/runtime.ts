import type { CommonCluster } from '../api/common/cluster.ts';
import type { LiveObject } from '../api/common/objects.ts';
import type { Client, Kube } from '../kube/client.ts';
import type { Executor, Terminal } from '../lib/executor.ts';
import type { RuntimeReport } from '../observe/postgres/observe.ts';

/**
 * Where instances run. Both speak of an instance as a workload, a claim and a pod, so that rules and actors need not
 * know which they have.
 */
export interface Runtime {
  /** All of the cluster's objects, given those that Kubernetes has. */
  report(cluster: CommonCluster, cached: LiveObject[], now: number): RuntimeReport;
  /** Ensures, stops and removes them. */
  client(kube: Client): Kube;
  executor(signal: AbortSignal): Executor;
  /** The last lines that an instance has printed. */
  log(instance: string, lines: number, signal: AbortSignal, withTimes?: boolean): Promise<string>;
  /** Runs a command for a person, and gives its exit code. */
  attach(instance: string, command: string[], terminal: Terminal): Promise<number>;
  /** For a command, which does not watch. */
  refresh(): Promise<void>;
  stop(): void;
}
