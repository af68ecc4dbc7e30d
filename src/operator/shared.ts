import type { Logger } from 'pino';
import type { ActorOptions } from 'xstate';
import type { CommonCluster, CommonResource } from '../api/common/cluster.ts';
import type { Settings } from '../api/operator/settings.ts';
import type { Fleet } from '../debug/fleet.ts';
import type { Cache } from '../kube/cache.ts';
import type { ClientHooks } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import type { ClusterMachine } from '../machines/cluster/cluster-machine.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Metrics } from './metrics.ts';

/** Other operators may run the rest. The cache holds those too, so a change of label needs no new list. */
export function isOurs({ clusterLabels }: Settings, { metadata }: CommonResource): boolean {
  return Object.entries(clusterLabels).every(([key, value]) => (metadata.labels?.[key] ?? '') === value);
}

/** What all clusters share. */
export interface Shared {
  connection: Connection;
  cache: Cache;
  /** Without it, the machines use Node.js's timers. */
  clock?: ActorOptions<ClusterMachine>['clock'];
  /** `onChange` is told of changes that Kubernetes's watches do not show. */
  runtimeOf(cluster: CommonCluster, onChange: () => void): Runtime;
  hooksFor(clusterKey: string): ClientHooks;
  settings: Settings;
  operatorNamespace: string;
  metrics: Metrics;
  fleet: Fleet;
  log: Logger;
}
