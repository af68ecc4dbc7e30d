import { once } from 'node:events';
import type ssh2 from 'ssh2';
import { canonical } from '../../lib/digest.ts';
import type { Terminal } from '../../lib/executor.ts';
import { SECOND } from '../../lib/time.ts';
import { connect, HostRefusal, openChannel, type SSHLogin, shellOf } from './ssh.ts';

const DEADLINE_MS = 30 * SECOND;

interface Session {
  client: ssh2.Client;
  /** What goes before a command to run it as root, and before its input. */
  prefix: string[];
  preface: string;
}

async function open(login: SSHLogin): Promise<Session> {
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const client = await connect(login, signal);
  const shell = shellOf(client, login.host, signal);
  // With -k it always asks, so the password is never taken for the command's input.
  const ways = [
    { prefix: [], preface: '' },
    { prefix: ['sudo', '-n'], preface: '' },
    ...(login.password ? [{ prefix: ['sudo', '-S', '-k', '-p', ''], preface: `${login.password}\n` }] : []),
  ];
  for (const way of ways) {
    const id = await shell([...way.prefix, 'id', '-u'], way.preface).catch(() => undefined);
    if (String(id).trim().split('\n').at(-1) === '0') return { client, ...way };
  }
  client.destroy();
  signal.throwIfAborted();
  throw new HostRefusal('NoSudo', `${login.username} is not root on ${login.host}, and sudo refuses it`);
}

/** A shell runs none of it until it has read the closing brace, so a connection that drops leaves nothing half done. */
export const wholeOrNothing = (lines: string): string => `{\nset -eu\numask 077\n${lines}\n} </dev/null\n`;

/** One connection to a host, which is kept, and made again when it has dropped. Its commands run as root. */
export class HostConnection {
  readonly #login: SSHLogin;
  #session?: Promise<Session>;

  constructor(login: SSHLogin) {
    this.#login = login;
  }

  isFor(login: SSHLogin): boolean {
    return canonical(login) === canonical(this.#login);
  }

  async run(
    command: string[],
    stdin: string | Buffer = '',
    signal = AbortSignal.timeout(DEADLINE_MS),
  ): Promise<string> {
    const { client, prefix, preface } = await this.#connected();
    const input = Buffer.concat([Buffer.from(preface), Buffer.from(stdin)]);
    return String(await shellOf(client, this.#login.host, signal)([...prefix, ...command], input));
  }

  /** By standard input, so that it may hold secrets. */
  script(lines: string, signal?: AbortSignal): Promise<string> {
    return this.run(['sh', '-s'], wholeOrNothing(lines), signal);
  }

  /** For a person, and so with no deadline. Gives the exit code. */
  async attach(command: string[], { stdin, stdout, stderr, isTerminal }: Terminal): Promise<number> {
    const { client, prefix, preface } = await this.#connected();
    const pty = isTerminal ? { rows: stdout.rows, cols: stdout.columns } : undefined;
    // A terminal would echo the password, so there sudo asks the person.
    const channel = await openChannel(client, [...(pty && preface ? ['sudo'] : prefix), ...command], { pty });
    if (!pty) channel.write(preface);
    stdin.pipe(channel).pipe(stdout, { end: false });
    channel.stderr.pipe(stderr, { end: false });
    stdout.on('resize', () => channel.setWindow(stdout.rows ?? 0, stdout.columns ?? 0, 0, 0));
    const [code] = (await once(channel, 'close')) as unknown[];
    if (typeof code !== 'number') throw new Error(`the connection to ${this.#login.host} dropped`);
    return code;
  }

  close(): void {
    void this.#session?.then(
      ({ client }) => client.destroy(),
      () => undefined,
    );
    this.#session = undefined;
  }

  #connected(): Promise<Session> {
    if (this.#session) return this.#session;
    const session = open(this.#login);
    const forget = (): void => {
      if (this.#session === session) this.#session = undefined;
    };
    session.then(({ client }) => client.once('close', forget), forget);
    this.#session = session;
    return session;
  }
}
