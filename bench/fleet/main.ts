import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { median, percentile, table } from '../figures.ts';
import { say, secondsSince, until } from '../support.ts';
import { Fleet } from './fleet.ts';
import { renewLocks } from './members.ts';
import { installChart, Operator } from './operator.ts';

/** A whole round of the checks that the operator makes each minute. */
const IDLE_SECONDS = 60;
const EDITS = 200;
const EDIT_EVERY_MS = 250;

/** Their commands hang, and each has an edit that needs one. */
async function withATenthStuck<T>(fleet: Fleet, work: (others: string[]) => Promise<T>): Promise<T> {
  const stuck = fleet.names.filter((_, index) => index % 10 === 0);
  for (const name of stuck) {
    fleet.kubelet.stuck.add(name);
    await fleet.edit(name, { parameters: { work_mem: '5MB' } });
  }
  await until('a tenth to be stuck', () => stuck.every((name) => !fleet.ready.has(name)));
  const result = await work(fleet.names.filter((name) => !stuck.includes(name)));
  fleet.kubelet.stuck.clear();
  for (const name of stuck) await fleet.edit(name, { parameters: null });
  return result;
}

function timeEdits(fleet: Fleet, names: string[]): Promise<number[]> {
  const edit = async (_: unknown, index: number): Promise<number> => {
    await sleep(index * EDIT_EVERY_MS);
    return fleet.secondsToFollow(names[(index * 7) % names.length] ?? '', 6000 + fleet.names.length + index);
  };
  return Promise.all(Array.from({ length: EDITS }, edit));
}

const machineSeconds = (): number =>
  cpus().reduce((sum, { times: { user, nice, sys, irq } }) => sum + (user + nice + sys + irq) / 1000, 0);

/** The cores that the operator used meanwhile, and those of the API server, etcd and the simulation. */
async function withCores<T>(operator: Operator, work: () => Promise<T>): Promise<{ result: T; cores: string }> {
  const [start, ownBefore, allBefore] = [performance.now(), await operator.cpuSeconds(), machineSeconds()];
  const result = await work();
  const own = ((await operator.cpuSeconds()) - ownBefore) / secondsSince(start);
  const all = (machineSeconds() - allBefore) / secondsSince(start);
  return { result, cores: `${own.toFixed(2)}, ${(all - own).toFixed(2)}` };
}

async function measure(fleet: Fleet): Promise<Record<string, string>> {
  const size = fleet.names.length;
  const ending = new AbortController();
  const renewing = renewLocks(fleet.names, ending.signal);
  await sleep(6000);
  const [start, operator] = [performance.now(), new Operator(`restarted-${size}`, nodeOptions)];
  await until('every machine to run', async () => (await operator.running()) === size, 500);
  const startUp = secondsSince(start);
  await sleep(15_000);
  const checksBefore = await operator.accessChecks();
  const idle = await withCores(operator, () => sleep(IDLE_SECONDS * 1000));
  const checks = (await operator.accessChecks()) - checksBefore;
  const writes = await operator.writes();
  say(`Started in ${startUp.toFixed(1)} s. Idle: ${idle.cores} cores, ${(await operator.peakMiB()).toFixed(0)} MiB`);
  for (const write of writes.slice(0, 5)) say(`An idle operator wrote: ${write}`);
  const edits = await withATenthStuck(fleet, (others) => withCores(operator, () => timeEdits(fleet, others)));
  const peak = await operator.peakMiB();
  ending.abort();
  const renewals = await renewing;
  await operator.stop();
  return {
    'Peak memory after a restart': `${peak.toFixed(0)} MiB`,
    'Start to every machine running': `${startUp.toFixed(1)} s`,
    'Cores while idle: operator, the rest': idle.cores,
    'Checks of roles in the idle minute': String(checks),
    'Lock renewals a second': renewals.toFixed(0),
    'Times that it lost its Lease': String(await operator.leasesLost()),
    'Cores during the edits': edits.cores,
    'Writes after a restart, and while idle': String(writes.length),
    'Edit to write, median': `${median(edits.result).toFixed(2)} s`,
    'Edit to write, 99th percentile': `${percentile(edits.result, 0.99).toFixed(2)} s`,
  };
}

const { sizes, profile } = new Command('scripts/bench fleet')
  .option('--sizes <list>', 'the numbers of clusters, rising', '100,1000')
  .option('--profile', "leave the operator's CPU profiles in dist/bench, which slows it")
  .parse()
  .opts<{ sizes: string; profile?: boolean }>();

const nodeOptions = profile ? ['--cpu-prof', '--cpu-prof-dir=dist/bench'] : [];

await installChart();
const fleet = new Fleet();
await fleet.start();
const columns: Record<string, string>[] = [];
for (const size of sizes.split(',').map(Number)) {
  const maker = new Operator(`making-${size}`, nodeOptions);
  await fleet.growTo(size);
  const making = `${(await maker.peakMiB()).toFixed(0)} MiB`;
  say(`Making ${size} clusters took ${making}`);
  await maker.stop();
  const figures = await measure(fleet);
  columns.push({ 'Peak memory while making them': making, ...figures });
  say(`${size} clusters: ${JSON.stringify(columns.at(-1))}`);
}
const rows = Object.keys(columns[0] ?? {}).map((name) => [name, ...columns.map((column) => column[name] ?? '')]);
console.log(table(['Clusters', ...sizes.split(',')], rows));
process.exit();
