import type { ClusterSpec } from '../api/postgres/cluster-spec.ts';
import type { Executor } from '../lib/executor.ts';
import { runSQL } from './sql.ts';

const MOST_NAMED = 5;
const AT_ONCE = 4;

const OF_CLUSTER = `
  SELECT json_build_object(
    'databases', ARRAY(SELECT datname FROM pg_database WHERE datallowconn AND datconnlimit <> -2),
    'logicalSlots', ARRAY(SELECT slot_name FROM pg_replication_slots WHERE slot_type = 'logical' AND NOT temporary),
    'subscriptions', ARRAY(SELECT subname FROM pg_subscription))`;
const UNLOGGED = `
  SELECT to_json(ARRAY(SELECT current_database() || '.' || oid::regclass FROM pg_class
    WHERE relkind = 'r' AND relpersistence = 'u' ORDER BY 1))`;

type Found = Record<'databases' | 'logicalSlots' | 'subscriptions', string[]>;

function listed(names: string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).join(', ') + more;
}

/** What a major upgrade of this cluster would not carry over. */
export async function upgradeWarnings(run: Executor, primary: string, spec: ClusterSpec): Promise<string[]> {
  const { databases, logicalSlots, subscriptions } = JSON.parse(await runSQL(run, primary, OF_CLUSTER)) as Found;
  const unlogged: string[] = [];
  for (let from = 0; from < databases.length; from += AT_ONCE) {
    const asked = databases.slice(from, from + AT_ONCE).map((each) => runSQL(run, primary, UNLOGGED, each));
    unlogged.push(...(await Promise.all(asked)).flatMap((answer) => JSON.parse(answer) as string[]));
  }
  const declared = spec.replication.slots.map(({ name }) => name);
  const found: [string[], (names: string) => string][] = [
    [
      unlogged,
      (names) => `The unlogged tables ${names} will be empty. To keep their rows, run ALTER TABLE ... SET LOGGED`,
    ],
    [
      logicalSlots.filter((name) => !declared.includes(name)),
      (names) => `The slots ${names} are not in replication.slots, and will be gone`,
    ],
    [declared, (names) => `The slots ${names} carry over, so the cut-over waits until their consumers have caught up`],
    [
      spec.version < 17 ? subscriptions : [],
      (names) =>
        `The subscriptions ${names} will be disabled, since PostgreSQL ${spec.version} cannot hand on their progress`,
    ],
  ];
  return found.flatMap(([names, warning]) => (names.length > 0 ? warning(listed(names)) : []));
}
