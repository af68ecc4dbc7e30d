import type { CommonCluster } from '../../api/common/cluster.ts';
import type { Address, Kind } from '../../api/common/objects.ts';
import type { Run } from '../../api/common/run.ts';
import type { Settings } from '../../api/operator/settings.ts';
import { Connection } from '../../kube/connection.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';
import type { Runtime } from '../../runtimes/runtime.ts';

/** One thing that applying a manifest would do. */
export interface PlanStep {
  action:
    | 'create'
    | 'apply'
    | 'reload'
    | 'resize'
    | 'clone'
    | 'restart'
    | 'switchover'
    | 'failover'
    | 'rebuild'
    | 'remove'
    | 'backup'
    | 'restore'
    | 'drill'
    | 'promote'
    | 'upgrade'
    | 'stop'
    | 'start';
  instance?: string;
  description: string;
  /** What clients see, if anything. */
  clients?: string;
  waitsFor?: 'window' | 'resume';
}

export interface Plan {
  /** `namespace/name`. */
  cluster: string;
  steps: PlanStep[];
  /** Parts of the manifest that would not be applied. */
  refusals: string[];
  /** What would be applied, and is likely to do harm that was not meant. */
  warnings: string[];
  notes: string[];
}

/** What a plan is made with, beside the manifest. */
export interface PlanContext {
  connection: Connection;
  settings: Settings;
  /** The other objects in the same files. */
  beside: Record<string, unknown>[];
  runtimeOf: (cluster: CommonCluster) => Runtime;
}

/** Foresees what the manifests of one database do. */
export interface Planner {
  kind: Kind;
  planCluster(address: Address, manifest: Record<string, unknown>, context: PlanContext): Promise<Plan>;
  stepsOf(run: Run): PlanStep[];
}

export function newPlan(
  { cluster, pause, invalid, invalidEdit }: CommonObservation,
  ...refusals: (string | undefined)[]
): Plan {
  return {
    cluster: `${cluster.namespace}/${cluster.name}`,
    steps: [],
    refusals: [invalid ?? invalidEdit, ...refusals].filter((refusal) => refusal !== undefined),
    warnings: [],
    notes: pause?.warning ? [`${pause.warning}.`] : [],
  };
}
