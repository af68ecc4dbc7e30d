import { withOwnSettings } from '../session.ts';
import { identifier } from '../sql.ts';
import { type DatabaseAt, inDatabase } from './database.ts';

/** A stream that was cut short must not be taken for a whole dump. */
export const END_OF_DUMP = '-- The end of the dump for howdah recover.\n';

export interface Dump {
  command: string[];
  stdin: string;
}

/** Text in SQL_ASCII may be any bytes, so it is not converted. */
export async function encodingFor(scratch: DatabaseAt): Promise<string> {
  return (await inDatabase(scratch, 'SHOW server_encoding')).trim() === 'SQL_ASCII' ? 'SQL_ASCII' : 'UTF8';
}

/** The names go by standard input, since thousands of partitions would not fit in a request's address. */
export function dumpOf(database: string, encoding: string, relations: { schema: string; name: string }[]): Dump {
  const script = 'mapfile -d "" tables; pg_dump --strict-names --encoding="$0" "${tables[@]}" && printf %s "$1"';
  return {
    command: withOwnSettings(['env', `PGDATABASE=${database}`, 'bash', '-c', script, encoding, END_OF_DUMP]),
    stdin: relations.map(({ schema, name }) => `--table=${identifier(schema)}.${identifier(name)}\0`).join(''),
  };
}

/** As plain SQL, without the two lines that are for psql. */
export async function definitionOf(
  { run, instance, name }: DatabaseAt,
  encoding: string,
  view: { schema: string; name: string },
): Promise<string> {
  const { command, stdin } = dumpOf(name, encoding, [view]);
  const dumped = (await run(instance, command, stdin)).replace(END_OF_DUMP, '');
  const [, key] = /^\\restrict (\w+)$/m.exec(dumped) ?? [];
  const isNoise = (line: string): boolean => line === `\\restrict ${key}` || line === `\\unrestrict ${key}`;
  return dumped
    .split('\n')
    .filter((line) => !isNoise(line))
    .join('\n');
}
