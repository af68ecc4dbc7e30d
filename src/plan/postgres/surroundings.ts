import { locationOf } from '../../api/common/repository.ts';
import type { ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import { type ClusterResource, isStandby } from '../../api/postgres/cluster.ts';
import { POSTGRES } from '../../api/postgres/names.ts';
import { unappliedEntries } from '../../builders/postgres/access/wanted-access.ts';
import { type Connection, hasStatus } from '../../kube/connection.ts';
import { listObjects } from '../../kube/read.ts';
import type { Executor } from '../../lib/executor.ts';
import { statusOfRepository } from '../../machines/postgres/backups/archiving.ts';
import { primaryOf } from '../../machines/postgres/members/health.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import { clusterOf } from '../../observe/postgres/observe.ts';
import { type FoundRole, readCatalog } from '../../postgres/access-catalog.ts';
import { runSQL } from '../../postgres/sql.ts';

/** What an edit would meet. A part is unset if the edit does not touch it, or if there is nobody to ask. */
export interface Surroundings {
  roles?: FoundRole[];
  /** Those of the image. */
  extensions?: string[];
  /** The other clusters that archive, by where they do. */
  archivers?: Map<string, string>;
}

async function readArchivers(connection: Connection, { cluster }: Observation): Promise<Map<string, string>> {
  const all: ClusterResource[] = await listObjects(connection, POSTGRES.kind).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    return listObjects(connection, POSTGRES.kind, cluster.namespace);
  });
  const others = all
    .map((resource) => clusterOf(resource, cluster.settings).cluster)
    .filter((other) => !isStandby(other) && (other.namespace !== cluster.namespace || other.name !== cluster.name));
  return new Map(
    others.flatMap((other) =>
      other.spec.backup.repositories.map((each) => [locationOf(each, other), `${other.namespace}/${other.name}`]),
    ),
  );
}

async function readExtensions(run: Executor, primary: string): Promise<string[]> {
  return JSON.parse(await runSQL(run, primary, 'SELECT json_agg(name) FROM pg_available_extensions')) as string[];
}

export async function readSurroundings(
  connection: Connection,
  run: Executor,
  observation: Observation,
  before: Partial<ClusterSpec> = {},
): Promise<Surroundings> {
  const [{ cluster }, primary] = [observation, primaryOf(observation)];
  const changes = (kind: 'roles' | 'databases'): boolean => unappliedEntries(cluster, before, kind).length > 0;
  const keepsImage = primary && before.image === cluster.spec.image;
  const addsRepository = cluster.spec.backup.repositories.some((each) => !statusOfRepository(observation, each));
  return {
    roles: primary && changes('roles') ? (await readCatalog(run, primary.name)).roles : undefined,
    extensions: keepsImage && changes('databases') ? await readExtensions(run, primary.name) : undefined,
    archivers: addsRepository ? await readArchivers(connection, observation) : undefined,
  };
}
