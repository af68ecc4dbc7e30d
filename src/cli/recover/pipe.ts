import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type Dump, END_OF_DUMP } from '../../postgres/recovery/dump.ts';
import type { Load } from '../../postgres/recovery/recover-tables.ts';
import type { Runtime } from '../../runtimes/runtime.ts';

export interface Place {
  runtime: Runtime;
  instance: string;
}

/** Ends `stdout` when the command has. Throws unless it exits with 0. */
async function stream(
  { runtime, instance }: Place,
  command: string[],
  stdin: Readable,
  stdout: PassThrough,
): Promise<void> {
  const stderr = new PassThrough();
  const errors = text(stderr);
  const code = await runtime.attach(instance, command, { stdin, stdout, stderr, isTerminal: false }).finally(() => {
    for (const each of [stdout, stderr]) if (!each.writableEnded) each.end();
  });
  if (code !== 0) throw new Error((await errors) || `a program of ${instance} ended with ${code}`);
}

/** A dump that fails, or is cut short, is not followed by the commit. psql then ends, and its transaction is undone. */
export async function pipeDump(from: Place, to: Place, dump: Dump, { command, before, after }: Load): Promise<string> {
  const [dumped, printed, input] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const dumping = stream(from, dump.command, Readable.from([Buffer.from(dump.stdin)]), dumped);
  dumping.catch(() => undefined);

  async function* script(): AsyncGenerator<Buffer> {
    yield Buffer.from(before);
    let tail = Buffer.alloc(0);
    for await (const chunk of dumped as AsyncIterable<Buffer>) {
      tail = Buffer.concat([tail, chunk.subarray(-END_OF_DUMP.length)]).subarray(-END_OF_DUMP.length);
      yield chunk;
    }
    await dumping;
    if (tail.toString() !== END_OF_DUMP) throw new Error(`the dump from ${from.instance} was cut short`);
    yield Buffer.from(after);
  }

  const feeding = pipeline(script, input, { end: false }).finally(() => input.end());
  const [output] = await Promise.all([text(printed), stream(to, command, input, printed), feeding]).finally(() =>
    dumped.destroy(),
  );
  return output;
}
