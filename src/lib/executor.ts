/** Runs a command in an instance and gives its output. Secrets go by `stdin`. Throws unless it exits with 0. */
export type Executor = (instance: string, command: string[], stdin?: string | Buffer) => Promise<string>;

/** A person's streams, for a command that they talk with. */
export interface Terminal {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  isTerminal: boolean;
}
