import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Exec, type KubeConfig, type V1Status } from '@kubernetes/client-node';
import type { Terminal } from '../lib/executor.ts';
import { MiB } from '../lib/quantity.ts';

export interface ExecRequest {
  namespace: string;
  pod: string;
  container: string;
  command: string[];
  stdin?: string | Buffer;
  signal: AbortSignal;
}

/** Runs a command in a container, and gives its output. Throws unless it exits with 0. */
export async function execInPod(config: KubeConfig, request: ExecRequest): Promise<string> {
  const { namespace, pod, container, command, stdin, signal } = request;
  signal.throwIfAborted();
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const outputs = Promise.all([text(stdout), text(stderr)]);
  const input = stdin === undefined ? null : Readable.from([Buffer.from(stdin)]);

  // The client resolves when the socket opens, and tells nothing of a socket that drops.
  const status = await new Promise<V1Status>((resolve, reject) => {
    const opening = new Exec(config).exec(namespace, pod, container, command, stdout, stderr, input, false, resolve);
    opening.then((socket) => socket.on('close', () => reject(new Error(`the connection to ${pod} dropped`))), reject);
    signal.addEventListener('abort', () => {
      reject(signal.reason);
      opening.then((socket) => socket.terminate(), reject);
    });
  });
  const [output, errors] = await outputs;
  if (status.status !== 'Success')
    throw new Error(`${command[0]} failed in ${pod}: ${errors.trim() || status.message}`);
  return output;
}

/** The same for a person, who sees its output as it comes. Gives the exit code. */
export async function attachToPod(
  config: KubeConfig,
  { namespace, pod, container, command }: Omit<ExecRequest, 'signal'>,
  { stdin, stdout, stderr, isTerminal }: Terminal,
): Promise<number> {
  const ended = await new Promise<V1Status>((resolve, reject) => {
    new Exec(config)
      .exec(namespace, pod, container, command, stdout, isTerminal ? null : stderr, stdin, isTerminal, resolve)
      .then((socket) => {
        socket.on('close', () => reject(new Error(`the connection to ${pod} dropped`)));
        // The client sends as fast as it reads, and would hold a whole dump in memory.
        stdin.on('data', () => {
          if (socket.bufferedAmount < MiB) return;
          stdin.pause();
          socket.ping(undefined, undefined, () => stdin.resume());
        });
        socket.on('message', () => stdout.writableNeedDrain && socket.pause());
        for (const event of ['drain', 'finish', 'close']) stdout.on(event, () => socket.resume());
      }, reject);
  });
  const exitCode = ended.details?.causes?.find(({ reason }) => reason === 'ExitCode')?.message;
  if (ended.status !== 'Success' && !exitCode) throw new Error(ended.message);
  return Number(exitCode ?? 0);
}
