/** Runs a command in an instance and gives its output. Secrets go by `stdin`. Throws unless it exits with 0. */
export type Executor = (instance: string, command: string[], stdin?: string | Buffer) => Promise<string>;
