import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, InvalidArgumentError, Option } from 'commander';
import { median, percentile, table } from '../figures.ts';
import { say, until } from '../support.ts';
import { comparison, type Figures, saveFigures } from './comparison.ts';
import { Fleet } from './fleet.ts';
import { renewLocks } from './members.ts';
import { installChart, Operator } from './operator.ts';
import { microseconds, type Span, sharesOf } from './profile.ts';
import { SIDES, type Side } from './side.ts';

/** A whole round of the checks that the released operator makes each minute. */
const IDLE_SECONDS = 60;
const STEADY = { count: 100, everyMs: 1000 };
const RUSH = { count: 200, everyMs: 250 };

let unusedPort = 6000;

/** Their commands hang, and each has an edit that needs one. */
async function withATenthStuck<T>(fleet: Fleet, work: (others: string[]) => Promise<T>): Promise<T> {
  const stuck = fleet.names.filter((_, index) => index % 10 === 0);
  for (const name of stuck) {
    fleet.kubelet.stuck.add(name);
    await fleet.edit(name, { parameters: { work_mem: '5MB' } });
  }
  await until('a tenth to be stuck', () => stuck.every((name) => fleet.kubelet.hung.has(name)));
  const result = await work(fleet.names.filter((name) => !stuck.includes(name)));
  fleet.kubelet.stuck.clear();
  fleet.kubelet.hung.clear();
  for (const name of stuck) await fleet.edit(name, { parameters: null });
  return result;
}

function timeEdits(fleet: Fleet, names: string[], { count, everyMs }: typeof RUSH): Promise<number[]> {
  const edit = async (_: unknown, index: number): Promise<number> => {
    await sleep(index * everyMs);
    return fleet.secondsToFollow(names[unusedPort % names.length] ?? '', unusedPort++);
  };
  return Promise.all(Array.from({ length: count }, edit));
}

const delays = (seconds: number[]): string =>
  [median(seconds), percentile(seconds, 0.99)].map((each) => `${each.toFixed(2)} s`).join(', ');

const machineSeconds = (): number =>
  cpus().reduce((sum, { times: { user, nice, sys, irq } }) => sum + (user + nice + sys + irq) / 1000, 0);

async function cpuSeconds(operator: Operator): Promise<number[]> {
  const [own, { user, system }] = [await operator.cpuSeconds(), process.cpuUsage()];
  const simulation = (user + system) / 1e6;
  return [own, machineSeconds() - own - simulation, simulation];
}

interface Metered<T> extends Span {
  result: T;
  /** Those that the operator, the rest of the machine, and the simulation used meanwhile. */
  cores: number[];
}

async function metered<T>(operator: Operator, work: () => Promise<T>): Promise<Metered<T>> {
  const [from, before] = [microseconds(), await cpuSeconds(operator)];
  const result = await work();
  const [to, after] = [microseconds(), await cpuSeconds(operator)];
  const cores = after.map((seconds, index) => ((seconds - (before[index] ?? 0)) * 1e6) / (to - from));
  return { from, to, result, cores };
}

const coresOf = ({ cores }: Metered<unknown>): string => cores.map((each) => each.toFixed(3)).join(', ');

const figures: Figures[] = [];

async function measure(fleet: Fleet, isProfiled: boolean): Promise<Record<string, string>> {
  const size = fleet.names.length;
  const ending = new AbortController();
  const renewing = renewLocks(fleet.names, ending.signal);
  await sleep(6000);
  const changesBefore = fleet.kubelet.changes;
  const operator = new Operator(side, `${isProfiled ? 'profiled' : 'restarted'}-${size}`, isProfiled);
  const start = await metered(operator, () =>
    until('every machine to run', async () => (await operator.running()) === size, 250),
  );
  const startUp = (start.to - start.from) / 1e6;
  await sleep(15_000);
  const commandsBefore = fleet.kubelet.commands;
  const idle = await metered(operator, () => sleep(IDLE_SECONDS * 1000));
  const commands = fleet.kubelet.commands - commandsBefore;
  const writes = await operator.writes();
  const changes = fleet.kubelet.changes - changesBefore;
  say(`Started in ${startUp.toFixed(1)} s. Idle: ${coresOf(idle)} cores, ${(await operator.peakMiB()).toFixed(0)} MiB`);
  for (const write of writes.slice(0, 5)) say(`An idle operator wrote: ${write}`);
  const { steady, rush } = await withATenthStuck(fleet, async (others) => ({
    steady: await metered(operator, () => timeEdits(fleet, others, STEADY)),
    rush: await metered(operator, () => timeEdits(fleet, others, RUSH)),
  }));
  const peak = await operator.peakMiB();
  ending.abort();
  const renewals = await renewing;
  await operator.stop();
  const [[idleCores = Number.NaN], editSeconds] = [idle.cores, percentile(steady.result, 0.99)];
  if (!isProfiled) figures.push({ size, idleCores, startSeconds: startUp, editSeconds, peakMiB: peak });
  return {
    'Peak memory after a restart': `${peak.toFixed(0)} MiB`,
    'Start to every machine running': `${startUp.toFixed(1)} s`,
    'Cores while starting: operator, the rest, simulation': coresOf(start),
    'Cores while idle': coresOf(idle),
    'Commands in pods while idle': String(commands),
    'Lock renewals a second': renewals.toFixed(0),
    'Times that it lost its Lease': String(await operator.leasesLost()),
    'Writes after a restart, and while idle': String(writes.length + changes),
    'One edit a second: median, 99th percentile': delays(steady.result),
    'One edit a second: cores': coresOf(steady),
    'Four a second: median, 99th percentile': delays(rush.result),
    'Four a second: cores': coresOf(rush),
    ...(isProfiled && (await sharesOf(operator.profile, [start, idle, steady, rush]))),
  };
}

function sizesIn(list: string): number[] {
  if (!/^[1-9]\d+(,[1-9]\d+)*$/.test(list))
    throw new InvalidArgumentError('It takes numbers from 10, such as 100,500.');
  return [...new Set(list.split(',').map(Number))].sort((a, b) => a - b);
}

const { sizes, profile, side } = new Command('scripts/bench fleet')
  .option('--sizes <list>', 'the numbers of clusters', sizesIn, [100, 1000])
  .option('--profile', "measure the largest fleet again, and say where the operator's time goes", false)
  .addOption(new Option('--side <side>').choices(SIDES).hideHelp())
  .parse()
  .opts<{ side: Side; sizes: number[]; profile: boolean }>();

await installChart(side);
const fleet = new Fleet(side);
await fleet.start();
const runs = sizes.map((size) => ({ size, isProfiled: false }));
if (profile && side === 'current') runs.push({ size: Math.max(...sizes), isProfiled: true });
const columns: Record<string, string>[] = [];
for (const { size, isProfiled } of runs) {
  const maker = new Operator(side, `making-${size}`, false);
  await fleet.growTo(size);
  const making = isProfiled ? '' : `${(await maker.peakMiB()).toFixed(0)} MiB`;
  // Status records the checks of the last clusters a little after they are ready.
  await sleep(15_000);
  await maker.stop();
  columns.push({
    [`Clusters, ${side}`]: isProfiled ? `${size}, profiled` : String(size),
    'Peak memory while making them': making,
    ...(await measure(fleet, isProfiled)),
  });
  say(JSON.stringify(columns.at(-1)));
}
const [head = [], ...rows] = Object.keys(columns.at(-1) ?? {}).map((name) => [
  name,
  ...columns.map((column) => column[name] ?? ''),
]);
console.log(table(head, rows));
await saveFigures(side, figures);
if (side === 'current') console.log(`\n${await comparison()}`);
process.exit();
