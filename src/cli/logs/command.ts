import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { messageOf } from '../../lib/message.ts';
import { duration, millisecondsOf, parseZonedTime, SECOND } from '../../lib/time.ts';
import type { Runtime } from '../../runtimes/runtime.ts';
import { chosenInstance, instancesOf } from '../instances.ts';
import { type KubeOptions, kubeCommand, outputOption, Session } from '../session.ts';
import { plain } from '../terminal.ts';
import { withRuntime } from '../with-runtime.ts';
import { type LogLine, MemberLog, sortableTime } from './member-log.ts';

type Options = KubeOptions & { follow?: boolean; since?: number };

function parseSince(text: string): number {
  const since = duration.safeParse(text).success ? Date.now() - millisecondsOf(text) : parseZonedTime(text);
  if (since === undefined) throw new InvalidArgumentError('It must be a duration such as 1h, or a time with a zone.');
  return Math.max(since, 0);
}

async function print(lines: LogLine[], { output }: Options): Promise<void> {
  for (const line of lines.toSorted((a, b) => Number(a.time > b.time) - Number(a.time < b.time))) {
    const text = output ? JSON.stringify(line) : plain(`${line.instance}  ${line.text.replaceAll('\t', '    ')}`);
    if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
  }
}

/** The logs of several members, each from where it was last read. */
class MergedLog {
  readonly #members = new Map<string, MemberLog>();
  readonly #notes = new Map<string, string | undefined>();
  readonly #since: string;
  isWhole = true;

  constructor(since: string) {
    this.#since = since;
  }

  async next(runtime: Runtime, instances: string[]): Promise<LogLine[]> {
    return (await Promise.all(instances.map((instance) => this.#nextOf(runtime, instance)))).flat();
  }

  async #nextOf(runtime: Runtime, instance: string): Promise<LogLine[]> {
    const log = this.#members.get(instance) ?? new MemberLog(instance, this.#since);
    this.#members.set(instance, log);
    try {
      const lines = await log.next(runtime);
      this.#note(instance, log.isKept ? undefined : `only the present container's log of ${instance} can be read`);
      return lines;
    } catch (error) {
      this.isWhole = false;
      this.#note(instance, `the log of ${instance} cannot be read now: ${messageOf(error)}`);
      return [];
    }
  }

  #note(instance: string, note?: string): void {
    if (note && !this.#notes.get(instance)) console.error(`howdah: ${plain(note)}`);
    this.#notes.set(instance, note);
  }
}

async function showLogs(name: string, named: string | undefined, options: Options): Promise<void> {
  const session = new Session(options);
  const first = await session.anyCluster(name);
  const chosen = named === undefined ? undefined : [chosenInstance(first, named)];
  if (instancesOf(first).length === 0) throw new Error(`${name} has no instance yet`);
  const log = new MergedLog(sortableTime(options.since ?? 0));
  await withRuntime(session, first, async (runtime) => {
    await print(await log.next(runtime, chosen ?? instancesOf(first)), options);
    while (options.follow) {
      await sleep(SECOND);
      await print(await log.next(runtime, chosen ?? instancesOf(await session.anyCluster(name))), options);
    }
  });
  if (!log.isWhole) process.exitCode = 1;
}

export function logsCommand(): Command {
  return kubeCommand('logs', "print the members' logs in time order, with those of their earlier pods")
    .argument('<cluster>')
    .argument('[instance]')
    .option('-f, --follow', 'go on printing new lines')
    .option('--since <when>', 'a duration such as 1h, or a time with a zone', parseSince)
    .addOption(outputOption())
    .action(showLogs);
}
