import type { CommonResource } from '../api/common/cluster.ts';
import { settingsSchema } from '../api/operator/settings.ts';
import type { Cluster, ClusterResource } from '../api/postgres/cluster.ts';
import { engineFor } from '../engines/engines.ts';
import { clusterOf } from '../observe/postgres/observe.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Session } from './session.ts';

/** With the defaults of the schema, and not those of the operator's settings. */
export const postgresClusterOf = (resource: ClusterResource): Cluster =>
  clusterOf(resource, settingsSchema.parse({})).cluster;

/** For a command that runs something in an instance. On hosts that takes SSH, with the cluster's credentials. */
export async function withRuntime<T>(
  session: Session,
  resource: CommonResource,
  work: (runtime: Runtime) => Promise<T>,
): Promise<T> {
  const engine = engineFor(resource.kind);
  const runtime = engine.runtimeOf(engine.clusterOf(resource, settingsSchema.parse({})).cluster, session.connection);
  try {
    await runtime.refresh();
    return await work(runtime);
  } finally {
    runtime.stop();
  }
}
