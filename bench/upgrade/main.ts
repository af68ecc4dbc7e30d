import { Command } from 'commander';
import { z } from 'zod';
import { API_VERSION } from '../../src/api/common/names.ts';
import type { ClusterResource } from '../../src/api/postgres/cluster.ts';
import { getObject } from '../../src/kube/read.ts';
import { type Gap, writeGap } from '../database/gap.ts';
import { howdah } from '../database/howdah.ts';
import { clear } from '../database/measures.ts';
import { median, medianAndRange, table } from '../figures.ts';
import { api, create, patch, run, say } from '../support.ts';
import { scripted, UNMARK } from './scripted.ts';

const TABLES = 100;
const PATIENCE_MS = 60_000;

const whole = (text: string): number => z.coerce.number().int().min(1).parse(text);
const { rounds, megabytes } = new Command('scripts/bench upgrade')
  .option('--rounds <number>', 'how many samples of each', whole, 3)
  .option('--megabytes <number>', 'the smaller size. The other is ten times that', whole, 100)
  .parse()
  .opts<{ rounds: number; megabytes: number }>();

/** Each row takes about a kilobyte. */
const dataOf = (size: number): string => `
  SELECT format('CREATE TABLE t%s (id int PRIMARY KEY, body text); INSERT INTO t%1$s SELECT n, repeat(md5(n::text), 30)
    FROM generate_series(1, ${Math.round((size * 1000) / TABLES)}) n', n) FROM generate_series(1, ${TABLES}) n \\gexec
  CREATE TABLE beats (); GRANT ALL ON beats TO PUBLIC; VACUUM ANALYZE; CHECKPOINT;`;
const diskFor = (size: number): string => `${1000 + 3 * size}Mi`;

async function byHowdah(namespace: string, size: number): Promise<Gap> {
  const [subject, address] = [howdah(namespace), { kind: 'PostgresCluster', namespace, name: 'db' } as const];
  const spec = { storage: { size: diskFor(size) }, poolers: [{ name: 'pooler', instances: 1 }] };
  await create(address.kind, namespace, {
    apiVersion: API_VERSION,
    kind: address.kind,
    metadata: { name: 'db' },
    spec,
  });
  await subject.settled();
  const { status } = (await getObject(api, address)) as ClusterResource;
  await run('kubectl', ['-n', namespace, 'exec', '-i', `${status?.primary}-0`, '--', 'psql', 'app'], dataOf(size));
  const login = { ...(await subject.login()), host: `db-pooler.${namespace}.svc` };
  return writeGap(login, PATIENCE_MS, () => patch(address, { spec: { version: 18 } }));
}

async function byScript(namespace: string, size: number): Promise<Gap> {
  const { address, shell, upgrade } = await scripted(namespace, diskFor(size));
  await shell('psql app', `${dataOf(size)} ${UNMARK}; CHECKPOINT;`);
  return writeGap({ host: address, user: 'postgres', database: 'app' }, PATIENCE_MS, upgrade);
}

const sizes = [megabytes, 10 * megabytes];
const results = sizes.map(() => ({ howdah: [] as Gap[], script: [] as Gap[] }));
for (let round = 1; round <= rounds; round++) {
  for (const [index, size] of sizes.entries()) {
    for (const [side, measure] of [
      ['howdah', byHowdah],
      ['script', byScript],
    ] as const) {
      const namespace = `bench-upgrade-${Date.now()}`;
      await run('kubectl', ['create', 'namespace', namespace]);
      const gap = await measure(namespace, size).finally(() => clear({ namespace }));
      results[index]?.[side].push(gap);
      say(`Round ${round}, ${size} MB, ${side}: ${gap.seconds.toFixed(1)} s, ${gap.errors} errors`);
    }
  }
}

const secondsOf = (gaps: Gap[] = []): number[] => gaps.map(({ seconds }) => seconds);
const rows = results.map((each, index) => [
  `${sizes[index]} MB`,
  medianAndRange(secondsOf(each.howdah), 's'),
  medianAndRange(secondsOf(each.script), 's'),
  (median(secondsOf(each.howdah)) / median(secondsOf(each.script))).toFixed(2),
  `${each.howdah.reduce((sum, { errors }) => sum + errors, 0)}`,
]);
console.log(table(['Data', 'Howdah', 'The script', 'Ratio, at most 1.3', "Errors of the pooler's client"], rows));
const [small, large] = results.map((each) => median(secondsOf(each.howdah)));
console.log(
  `\nWith ten times the data, writes stop ${((large ?? 0) / (small ?? 1)).toFixed(2)} times as long. At most 1.2 is wanted.`,
);
