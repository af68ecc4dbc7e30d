import type { Executor } from '../../lib/executor.ts';
import { messageOf } from '../../lib/message.ts';
import { runSQL } from '../sql.ts';

/** One database of one instance. */
export interface DatabaseAt {
  run: Executor;
  instance: string;
  name: string;
}

/** Runs a script for as long as it takes. Its error is PostgreSQL's own, with the database that it came from. */
export function inDatabase({ run, instance, name }: DatabaseAt, script: string): Promise<string> {
  return runSQL(run, instance, `SET statement_timeout = 0; SET client_encoding = 'UTF8';\n${script}`, name).catch(
    (error: unknown) => {
      throw new Error(`in the database ${name} of ${instance}: ${serverErrorIn(messageOf(error))}`, { cause: error });
    },
  );
}

export const serverErrorIn = (said: string): string => /(?:ERROR|FATAL):  (.*)/.exec(said)?.[1] ?? said.trim();

/** The rows of a query, each as an object. */
export async function rowsOf<Row>(database: DatabaseAt, query: string): Promise<Row[]> {
  return JSON.parse(await inDatabase(database, `SELECT to_json(ARRAY(SELECT found FROM (${query}) found))`)) as Row[];
}
