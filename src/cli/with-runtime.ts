import { settingsSchema } from '../api/operator/settings.ts';
import type { ClusterResource } from '../api/postgres/cluster.ts';
import { postgres } from '../engines/postgres.ts';
import { clusterOf } from '../observe/postgres/observe.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Session } from './session.ts';

/** For a command that runs something in an instance. On hosts that takes SSH, with the cluster's credentials. */
export async function withRuntime<T>(
  session: Session,
  resource: ClusterResource,
  work: (runtime: Runtime) => Promise<T>,
): Promise<T> {
  const runtime = postgres.runtimeOf(clusterOf(resource, settingsSchema.parse({})).cluster, session.connection);
  try {
    await runtime.refresh();
    return await work(runtime);
  } finally {
    runtime.stop();
  }
}
