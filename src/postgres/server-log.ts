import { logAsText } from '../lib/json-log.ts';

/** Those of PostgreSQL, of the programs that Patroni runs for it, of Patroni itself, and of the gate. */
const ERROR =
  /(?:FATAL|PANIC):  .*|pg_(?:basebackup|rewind): error: .*|CRITICAL: .*|howdah: waiting for Patroni's store: .*/;
/** A server that is on its way up or down says these. */
const IN_PASSING = /the database system is|terminating .* due to administrator|Connection refused/;
/** The default log_line_prefix has USER@DATABASE for a client's session, whose errors may quote anything. */
const OF_A_CLIENT = /\] \S+@\S+ FATAL:/;

/** The last error that may keep a server from starting or from following its primary. */
export function lastErrorIn(log: string): string | undefined {
  const line = logAsText(log)
    .split('\n')
    .findLast((each) => ERROR.test(each) && !IN_PASSING.test(each) && !OF_A_CLIENT.test(each));
  return line && ERROR.exec(line)?.[0].replace(/\s+/g, ' ').slice(0, 400);
}

/** What the primary's hook said of poolers that did not hold their clients, in its last planned stop. */
export function unheldPoolersIn(log: string): string[] {
  const lastStop = logAsText(log).split('howdah: asking the poolers').at(-1) ?? '';
  return [...new Set(lastStop.match(/(?<=howdah: )the poolers? .*(?:does not hold|could not be asked).*/g) ?? [])];
}

/** The default log_line_prefix has no USER@DATABASE for a worker. */
export function lastWorkerErrorIn(log: string): string | undefined {
  return [...logAsText(log).matchAll(/\[\d+\] ERROR:  (.*)/g)].at(-1)?.[1]?.slice(0, 400);
}
