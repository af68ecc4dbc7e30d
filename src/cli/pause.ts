import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Condition } from '../api/common/cluster-status.ts';
import type { CommonResource } from '../api/common/cluster.ts';
import { annotations } from '../api/common/names.ts';
import { addressOf } from '../api/common/objects.ts';
import { PAUSE_MODES, type PauseMode } from '../api/common/pause.ts';
import { objectPath } from '../kube/connection.ts';
import { parseZonedTime, timestamp } from '../lib/time.ts';
import { follow, parseDuration, type WaitOptions, withWaiting } from './follow.ts';
import { kubeCommand, type KubeOptions, outputOption, Session } from './session.ts';

type Options = KubeOptions & WaitOptions;

function conditionOf({ status, metadata }: CommonResource, type: string): Condition['status'] | undefined {
  return status?.conditions?.find((each) => each.type === type && each.observedGeneration === metadata.generation)
    ?.status;
}

async function setPause(name: string, options: Options, mode?: PauseMode, until?: number): Promise<void> {
  const session = new Session(options);
  const changes = { [annotations.pause]: mode ?? null, [annotations.pauseUntil]: until ? timestamp(until) : null };
  const patched = await session.connection.json<CommonResource>({
    method: 'PATCH',
    path: objectPath(addressOf(await session.anyCluster(name))),
    contentType: 'application/merge-patch+json',
    body: { metadata: { annotations: changes } },
  });
  if (!options.wait) return session.print(patched, `Asked ${name} to ${mode ? 'pause' : 'resume'}`);

  const hasEnded = (): boolean => !!until && Date.now() > until;
  const isDone = (cluster: CommonResource): boolean =>
    hasEnded() || (cluster.status?.pause === mode && conditionOf(cluster, 'Reconciling') === 'False');
  const ended = await follow(
    () => session.anyCluster(name),
    (cluster) => ({ step: cluster.status?.step, done: isDone(cluster) }),
    options,
  );
  if (hasEnded()) throw new Error('the pause ended before it had taken full effect');
  session.print(ended, ended.status?.step ?? '');
  if (mode ? conditionOf(ended, 'Stalled') === 'True' : conditionOf(ended, 'Ready') !== 'True') process.exitCode = 1;
}

function parseFutureTime(text: string): number {
  const time = parseZonedTime(text);
  if (time === undefined)
    throw new InvalidArgumentError('It must be a time with a zone, such as 2030-01-31T18:00:00Z.');
  if (time <= Date.now()) throw new InvalidArgumentError('It is in the past.');
  return time;
}

export function pauseCommands(): Command[] {
  const command = (name: string, description: string): Command =>
    withWaiting(kubeCommand(name, description)).addOption(outputOption()).argument('<cluster>');
  const pause = command('pause', 'hold back changes, turn failover off too, or hibernate')
    .addOption(new Option('--mode <mode>', 'what to pause').choices(PAUSE_MODES).default('reconcile'))
    .addOption(
      new Option('--until <time>', 'end the pause at this time, which needs a zone').argParser(parseFutureTime),
    )
    .addOption(
      new Option('--for <duration>', 'end the pause after this long').argParser(parseDuration).conflicts('until'),
    )
    .action((name: string, options: Options & { mode: PauseMode; until?: number; for?: number }) => {
      if (options.for === 0) throw new Error('--for must be longer than nothing');
      return setPause(name, options, options.mode, options.for ? Date.now() + options.for : options.until);
    });
  const resume = command('resume', 'end a pause, and follow the cluster until it is ready').action(
    (name: string, options: Options) => setPause(name, options),
  );
  return [pause, resume];
}
