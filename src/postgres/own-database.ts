import type { Cluster } from '../api/postgres/cluster.ts';
import { DEFAULT_ROLE } from '../api/postgres/names.ts';
import { ownDatabaseOf } from '../api/postgres/own-database.ts';
import type { Executor } from '../lib/executor.ts';
import { runSQL } from './sql.ts';

/** `drill_checks.py` in the image chooses alike. */
const OLDEST = `SELECT to_json(datname) FROM pg_database WHERE datallowconn
  ORDER BY datistemplate, datname = 'postgres', datname <> '${DEFAULT_ROLE}', oid LIMIT 1`;

/** The server is asked only if Howdah manages none, as after an import. */
export async function findOwnDatabase(run: Executor, instance: string, cluster: Cluster): Promise<string> {
  return ownDatabaseOf(cluster) ?? (JSON.parse(await runSQL(run, instance, OLDEST)) as string);
}
