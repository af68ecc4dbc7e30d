import type { Executor } from '../lib/executor.ts';
import { NO_CONVERSION, withOwnSettings } from './session.ts';

function withoutNul(text: string): string {
  if (text.includes('\0')) throw new Error('PostgreSQL cannot hold a NUL character');
  return text;
}

export function identifier(name: string): string {
  return `"${withoutNul(name).replaceAll('"', '""')}"`;
}

/** Reads the same whatever `standard_conforming_strings` is. */
export function literal(text: string): string {
  return `E'${withoutNul(text).replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;
}

export const plpgsql = (body: string): string => `DO ${literal(body)}`;

// No statement reaches the log, waits for a standby, or outlasts its actor.
const SESSION = {
  log_min_error_statement: 'panic',
  log_min_duration_statement: '-1',
  log_min_duration_sample: '-1',
  log_transaction_sample_rate: '0',
  'pg_stat_statements.track_utility': 'off',
  'pgaudit.log': 'none',
  synchronous_commit: 'local',
  statement_timeout: '25s',
  ...NO_CONVERSION,
};

/** Runs a script as the superuser. */
export function runSQL(run: Executor, instance: string, script: string, database = 'postgres'): Promise<string> {
  // Terse errors do not quote the statement.
  const psql = [
    'psql',
    '--no-psqlrc',
    '--quiet',
    '--tuples-only',
    '--no-align',
    '--set=ON_ERROR_STOP=1',
    '--set=VERBOSITY=terse',
  ];
  return run(
    instance,
    withOwnSettings(['env', `PGDATABASE=${database}`, 'PGCONNECT_TIMEOUT=10', ...psql], SESSION),
    script,
  );
}

export interface Statement {
  /** Whose problem it is if it fails. */
  about: string;
  sql: string;
}

/** Runs each whether or not the others fail, and gives the first error about each subject. */
export async function attemptEach(
  run: Executor,
  instance: string,
  statements: Statement[],
  database?: string,
): Promise<Map<string, string>> {
  if (statements.length === 0) return new Map();
  const script = statements.map(
    ({ sql }, index) =>
      `${sql};\n\\if :ERROR\nSELECT pg_catalog.json_build_array(${index}, :'LAST_ERROR_MESSAGE');\n\\endif\n`,
  );
  const output = await runSQL(
    run,
    instance,
    `\\set ON_ERROR_STOP off\nSET lock_timeout = '3s';\n${script.join('')}`,
    database,
  );
  const errors = output
    .split('\n')
    .filter((line) => line.startsWith('['))
    .map((line) => JSON.parse(line) as [number, string]);
  return new Map(errors.toReversed().map(([index, message]) => [statements[index]?.about ?? '', message]));
}
