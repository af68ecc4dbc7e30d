import { setMaxListeners } from 'node:events';
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { pino } from 'pino';
import { z } from 'zod';
import type { LiveObject } from '../../src/api/common/objects.ts';
import { settingsSchema } from '../../src/api/operator/settings.ts';
import { POSTGRES } from '../../src/api/postgres/names.ts';
import { Fleet } from '../../src/debug/fleet.ts';
import type { Connection } from '../../src/kube/connection.ts';
import { shardsFor } from '../../src/kube/shards.ts';
import { Metrics } from '../../src/operator/metrics.ts';
import { Supervisor } from '../../src/operator/supervisor.ts';
import { podRuntime } from '../../src/runtimes/pods/pod-runtime.ts';
import { table } from '../figures.ts';
import { CacheOfCopies, Copies } from './copies.ts';

const IDLE_SECONDS = 60;
const count = (text: string): number => z.coerce.number().int().min(1).parse(text);
const { clusters, replicas } = new Command('scripts/bench simulation')
  .option('--clusters <number>', 'the size of the fleet', count, 10_000)
  .option('--replicas <number>', 'how many share it, of which one is run', count, 1)
  .parse()
  .opts<{ clusters: number; replicas: number }>();

const settled = JSON.parse(readFileSync('dist/bench/settled-cluster.json', 'utf8')) as {
  now: number;
  objects: LiveObject[];
};
Date.now = (): number => Math.floor(settled.now + performance.now());

const copies = new Copies(settled.objects, clusters);
const connection = copies as unknown as Connection;
const cache = new CacheOfCopies(connection, [], [POSTGRES]);
const log = pino({ level: 'warn' }, process.stderr);
const supervisor = new Supervisor({
  connection,
  cache,
  runtimeOf: (cluster) => ({
    ...podRuntime(connection, cluster),
    executor: () => (_, command) => Promise.reject(new Error(String(copies.calls.push(command.join(' '))))),
  }),
  hooksFor: () => ({ assertLeading: (): void => undefined, written: (): void => undefined }),
  // Those of the simulation.
  settings: settingsSchema.parse({ images: { 15: 'howdah-postgres:15', 18: 'howdah-postgres:18' } }),
  operatorNamespace: 'howdah-system',
  metrics: new Metrics(),
  fleet: new Fleet(log),
  log,
});

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

const { signal } = new AbortController();
setMaxListeners(0, signal);
if (replicas > 1)
  cache.keepOnly(
    shardsFor(
      '0',
      Array.from({ length: replicas }, (_, index) => `${index}`),
    ),
  );
void cache.run(signal, log);
supervisor.start();
copies.renewLocks();
const isStarted = (): boolean =>
  cache.isWatching('', POSTGRES) &&
  supervisor.running().filter(({ state }) => state === 'Running').length === cache.clusterKeys().length;
while (!isStarted() && copies.calls.length === 0) await sleep(250);
const [startSeconds, startCPU] = [performance.now() / 1000, cpuSeconds()];
await sleep(15_000);
const before = cpuSeconds();
await sleep(IDLE_SECONDS * 1000);
if (copies.calls.length > 0) throw new Error(`The copies did not rest: ${copies.calls[0]}`);
const figures = {
  'Clusters in the fleet': `${clusters}`,
  'Clusters that it runs': `${supervisor.running().length}`,
  'Start to every machine running': `${startSeconds.toFixed(1)} s, with ${startCPU.toFixed(1)} s of CPU`,
  'Cores while idle': ((cpuSeconds() - before) / IDLE_SECONDS).toFixed(3),
  'Peak memory': `${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MiB`,
};
console.log(table(['Measure', cpus()[0]?.model ?? ''], Object.entries(figures)));
process.exit();
