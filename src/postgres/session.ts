// Howdah's own sessions go by these, whatever users set on the server, a role or a database. `session.py` in the image
// has the same for its programs.

type Settings = Record<string, string>;

const SETTINGS: Settings = {
  statement_timeout: '0',
  lock_timeout: '0',
  idle_session_timeout: '0',
  idle_in_transaction_session_timeout: '0',
  default_transaction_isolation: 'read committed',
  default_transaction_read_only: 'off',
  default_tablespace: '',
  default_table_access_method: 'heap',
  role: 'none',
  search_path: 'pg_catalog',
  session_preload_libraries: '',
  local_preload_libraries: '',
  exit_on_error: 'off',
  temp_file_limit: '-1',
  standard_conforming_strings: 'on',
  quote_all_identifiers: 'off',
  array_nulls: 'on',
  transform_null_equals: 'off',
  DateStyle: 'ISO',
  IntervalStyle: 'postgres',
  jit: 'off',
  log_statement: 'none',
};
const SINCE_16: Settings = { debug_parallel_query: 'off' };
const BEFORE_16: Settings = { force_parallel_mode: 'off' };
const SINCE_17: Settings = { transaction_timeout: '0', event_triggers: 'off' };
/** This keeps an event trigger from firing, unless it was enabled ALWAYS or for replicas. */
const BEFORE_17: Settings = { session_replication_role: 'replica' };

/** A login sends its names as bytes that nothing converts, so names are stored and compared unconverted too. */
export const NO_CONVERSION: Settings = { client_encoding: 'SQL_ASCII' };

const optionsOf = (settings: Settings): string =>
  Object.entries(settings)
    .map(([name, value]) => `-c ${name}=${value.replaceAll(' ', '\\ ')}`)
    .join(' ');

/** Runs a program whose sessions are the superuser's. Only the container knows which settings its PostgreSQL has. */
export function withOwnSettings(command: string[], overrides: Settings = {}): string[] {
  const script =
    'case $PG_MAJOR in 15) more=$1;; 16) more=$2;; *) more=$3;; esac; export PGOPTIONS="$0 $more"; shift 3; exec "$@"';
  const byVersion = [
    { ...BEFORE_16, ...BEFORE_17 },
    { ...SINCE_16, ...BEFORE_17 },
    { ...SINCE_16, ...SINCE_17 },
  ];
  return ['/bin/sh', '-c', script, ...[{ ...SETTINGS, ...overrides }, ...byVersion].map(optionsOf), ...command];
}

/** For Howdah's other roles. Programs that are not Howdah's log in as those, so the settings are stored with the role. */
export function roleSettings(version: number): Settings {
  // One that a later version lacks would be in the way of an upgrade.
  const settings = { ...SETTINGS, ...NO_CONVERSION, ...(version >= 16 && SINCE_16), ...(version >= 17 && SINCE_17) };
  // ALTER ROLE would take an empty list for one library with no name.
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !name.endsWith('_preload_libraries')));
}
