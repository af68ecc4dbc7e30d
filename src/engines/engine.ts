import type { InstanceStatus } from '../api/common/cluster-status.ts';
import type { CommonCluster, CommonResource, EngineNames } from '../api/common/cluster.ts';
import type { LiveObject } from '../api/common/objects.ts';
import type { Settings } from '../api/operator/settings.ts';
import { Connection } from '../kube/connection.ts';
import type { ClusterMachine } from '../machines/cluster/cluster-machine.ts';
import type { ClusterMetrics } from '../machines/common/metrics.ts';
import type { StatusParts } from '../machines/common/status/parts.ts';
import { graphOf } from '../machines/graph/graph-of.ts';
import type { CommonObservation } from '../observe/common/observation.ts';
import type { CommonSources } from '../observe/common/observe.ts';
import type { Runtime } from '../runtimes/runtime.ts';

export interface MemberState extends Omit<InstanceStatus, 'pod' | 'host'> {
  /** In a word or two, such as `streaming` or `no pod`. */
  condition: string;
  streamsFrom?: string;
  synchronous: boolean;
  timeline?: number;
  node?: string;
}

export interface EngineSources extends CommonSources {
  /** What its actors have last found of each instance. */
  probes: ReadonlyMap<string, unknown>;
  runtime?: Pick<Runtime, 'report'>;
}

/** The parts that run one kind of database on the shared chart. */
export interface Engine extends ReturnType<typeof graphOf> {
  names: EngineNames;
  machine: ClusterMachine;
  status: StatusParts;
  metrics: ClusterMetrics;
  clusterOf(resource: CommonResource, settings: Settings): { cluster: CommonCluster };
  observe(sources: EngineSources): CommonObservation;
  /** With `onChange`, it watches what Kubernetes does not. */
  runtimeOf(cluster: CommonCluster, connection: Connection, onChange?: () => void): Runtime;
  /** When its primary's lock runs out unless it is renewed, if it has such a lock. */
  lockEnd?(name: string, objects: LiveObject[], byClockOf: 'operator' | 'holder'): number;
  /** What a support report runs in each instance, by the file that it goes to. */
  reportCommands: Record<string, string[]>;
  membersOf(observation: CommonObservation): MemberState[];
}
