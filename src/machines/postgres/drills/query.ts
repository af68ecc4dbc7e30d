import type { Cluster } from '../../../api/postgres/cluster.ts';
import { DEFAULT_ROLE } from '../../../api/postgres/names.ts';
import type { Operation } from '../../../api/postgres/operation.ts';
import { ownDatabaseOf } from '../../../api/postgres/own-database.ts';

/** The image prefers `app` by itself, and goes on without it where a backup has none. */
export function queryOf(
  cluster: Cluster,
  { query, database }: Operation['spec'],
): { query?: string; database?: string } {
  const own = query && ownDatabaseOf(cluster);
  return { query, database: database ?? (own === DEFAULT_ROLE ? undefined : own) };
}
