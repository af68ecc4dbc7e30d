import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import ssh2, { type ClientChannel, type ServerHostKeyAlgorithm } from 'ssh2';
import { shellWord } from '../../lib/shell.ts';
import { SECOND } from '../../lib/time.ts';
import { fingerprintOf, type HostKey, knownKeys } from './known-hosts.ts';

export interface SSHLogin {
  host: string;
  port: number;
  username: string;
  privateKey?: string;
  password?: string;
  knownHosts: string;
}

/** A host cannot be reached or logged in to, or a command has failed there. */
export class HostRefusal extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** Runs a program on the host, and gives its output. Throws unless it exits with 0. */
export type Shell = (command: string[], stdin?: string | Buffer) => Promise<Buffer>;

const ALGORITHMS: Record<string, ServerHostKeyAlgorithm[]> = {
  'ssh-ed25519': ['ssh-ed25519'],
  'ecdsa-sha2-nistp256': ['ecdsa-sha2-nistp256'],
  'ecdsa-sha2-nistp384': ['ecdsa-sha2-nistp384'],
  'ecdsa-sha2-nistp521': ['ecdsa-sha2-nistp521'],
  'ssh-rsa': ['rsa-sha2-512', 'rsa-sha2-256'],
};

/** A host with several keys must show the one that is known. */
function knownFirst(known: HostKey[]): ServerHostKeyAlgorithm[] {
  const types = [...known.filter(({ revoked }) => !revoked).map(({ type }) => type), ...Object.keys(ALGORITHMS)];
  return [...new Set(types)].flatMap((type) => ALGORITHMS[type] ?? []);
}

function keyRefusal(host: string, known: HostKey[], key: Buffer): HostRefusal | undefined {
  const entries = known.filter((each) => each.key === key.toString('base64'));
  if (entries.length > 0 && !entries.some(({ revoked }) => revoked)) return undefined;
  const why = known.length > 0 ? 'which is not the one that knownHosts trusts' : 'and knownHosts has none for it';
  return new HostRefusal('UnknownHostKey', `${host} shows the host key ${fingerprintOf(key)}, ${why}`);
}

export async function connect({ knownHosts, ...login }: SSHLogin, signal: AbortSignal): Promise<ssh2.Client> {
  const { host, port, username, privateKey, password } = login;
  if (privateKey && ssh2.utils.parseKey(privateKey) instanceof Error) {
    const remedy = 'it must have no passphrase, and be in the format of OpenSSH, which ssh-keygen -p writes';
    throw new HostRefusal('BadSecret', `The privateKey for ${host} cannot be read: ${remedy}`);
  }
  const known = knownKeys(knownHosts, host, port);
  let refusal: HostRefusal | undefined;
  // An error that nobody listens for would end the process. Commands see it as a dropped connection.
  const client = new ssh2.Client().on('error', () => undefined);
  // Some servers ask for the password only this way. What is asked with an echo is something else.
  client.on('keyboard-interactive', (_name, _instructions, _language, prompts, answer) =>
    answer(prompts.map(({ echo }) => (echo ? '' : (password ?? '')))),
  );
  client.connect({
    ...login,
    tryKeyboard: !!password,
    readyTimeout: 10 * SECOND,
    keepaliveInterval: 5 * SECOND,
    algorithms: { serverHostKey: knownFirst(known) },
    // It must not be async: ssh2 would take the promise for a yes.
    hostVerifier: (key: Buffer): boolean => {
      refusal = keyRefusal(host, known, key);
      return !refusal;
    },
  });
  await once(client, 'ready', { signal }).catch((error: Error & { level?: string }) => {
    client.destroy();
    signal.throwIfAborted();
    if (error.level === 'client-authentication')
      throw new HostRefusal('LoginRefused', `${host} refuses the login of ${username}`);
    throw refusal ?? new HostRefusal('Unreachable', `${host} cannot be reached by SSH: ${error.message}`);
  });
  return client.setNoDelay(true);
}

export function openChannel(
  client: ssh2.Client,
  command: string[],
  options: ssh2.ExecOptions = {},
): Promise<ClientChannel> {
  return new Promise((resolve, reject) =>
    client.exec(command.map(shellWord).join(' '), options, (error, opened) =>
      error ? reject(error) : resolve(opened),
    ),
  );
}

async function finish(channel: ClientChannel, host: string, stdin: string | Buffer): Promise<Buffer> {
  channel.end(stdin);
  const chunks: Buffer[] = [];
  channel.on('data', (chunk: Buffer) => chunks.push(chunk));
  const [[code], errors] = await Promise.all([once(channel, 'close'), text(channel.stderr)]);
  if (code === 0) return Buffer.concat(chunks);
  if (typeof code !== 'number') throw new Error(`the connection to ${host} dropped`);
  throw new HostRefusal('CommandFailed', `On ${host}: ${errors.trim().slice(-400) || `exit code ${code}`}`);
}

/** A command is given up when the signal is aborted. */
export function shellOf(client: ssh2.Client, host: string, signal: AbortSignal): Shell {
  return (command, stdin = '') =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const opening = openChannel(client, command);
      const giveUp = (): void => {
        reject(new Error(`${host} did not answer in time`));
        opening.then((channel) => channel.close(), reject);
      };
      signal.addEventListener('abort', giveUp);
      opening
        .then((channel) => finish(channel, host, stdin))
        .finally(() => signal.removeEventListener('abort', giveUp))
        .then(resolve, reject);
    });
}

/** Does the work over one connection, which ends with it. */
export async function withShell<T>(
  login: SSHLogin,
  signal: AbortSignal,
  work: (shell: Shell) => Promise<T>,
): Promise<T> {
  const client = await connect(login, signal);
  try {
    return await work(shellOf(client, login.host, signal));
  } finally {
    client.destroy();
  }
}
