import type { Readable, Writable } from 'node:stream';

/** Runs a command in an instance and gives its output. Secrets go by `stdin`. Throws unless it exits with 0. */
export type Executor = (instance: string, command: string[], stdin?: string | Buffer) => Promise<string>;

/** A person's streams, for a command that they talk with, or those of a pipeline. */
export interface Terminal {
  stdin: Readable;
  stdout: Writable & { rows?: number; columns?: number };
  stderr: Writable;
  isTerminal: boolean;
}
