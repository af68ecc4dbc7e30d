import { Command } from 'commander';
import { z } from 'zod';
import { API_VERSION } from '../../src/api/common/names.ts';
import type { ClusterResource } from '../../src/api/postgres/cluster.ts';
import { getObject } from '../../src/kube/read.ts';
import { howdah } from '../data/howdah.ts';
import { hostOf, importing, underPgbench } from '../data/measures.ts';
import { newNamespace } from '../data/namespaces.ts';
import { plain } from '../data/plain.ts';
import { apply, JOBS, loginTo, PASSWORD, psql, RESOURCES, shell, type Subject } from '../data/subject.ts';
import { writeGap } from '../database/gap.ts';
import { howdah as withStandbys } from '../database/howdah.ts';
import { clear } from '../database/measures.ts';
import { median, medianAndRange, table } from '../figures.ts';
import { api, create, run, say, secondsSince, until } from '../support.ts';

/** Of one step of pgbench's scale. */
const SCALE_MEGABYTES = 15;

const whole = z.coerce.number().int().min(1);
const { rounds, sizes } = new Command('scripts/bench import')
  .option('--rounds <number>', 'how many samples of each', (text) => whole.parse(text), 3)
  .option('--sizes <megabytes>', 'with commas', (text) => z.array(whole).parse(text.split(',')), [500, 5000])
  .parse()
  .opts<{ rounds: number; sizes: number[] }>();

interface Sample {
  copy: number;
  dump: number;
  cutOver: number;
  switchover: number;
}

async function switchoverGap(namespace: string, copy: Subject): Promise<number> {
  const spec = { cluster: 'db', type: 'Switchover' };
  const operation = { apiVersion: API_VERSION, kind: 'PostgresOperation', metadata: { name: 'switchover' }, spec };
  await withStandbys(namespace).settled();
  const gap = await underPgbench(copy, () =>
    writeGap(loginTo(hostOf(copy)), 2000, () => create('PostgresOperation', namespace, operation)),
  );
  return gap.seconds;
}

async function move(source: Subject, namespace: string, disk: string): Promise<Omit<Sample, 'dump'>> {
  const address = { kind: 'PostgresCluster', namespace, name: 'db' } as const;
  const statusOf = async (): Promise<ClusterResource['status']> =>
    ((await getObject(api, address)) as ClusterResource).status;
  const copy = howdah(namespace, disk);
  const secret = (name: string, stringData: object): object => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name },
    stringData,
  });
  const spec = {
    storage: { size: disk },
    resources: RESOURCES,
    backup: { jobs: JOBS },
    roles: [{ name: 'app', passwordSecret: 'app' }],
    source: { import: { connectionSecret: 'source', databases: ['app'], follow: true } },
    deletionPolicy: { volumes: 'Delete' },
  };
  const start = performance.now();
  await apply(
    namespace,
    secret('app', { password: PASSWORD }),
    secret('source', { uri: `postgresql://mover:${PASSWORD}@${hostOf(source)}/app` }),
    { apiVersion: API_VERSION, kind: address.kind, metadata: { name: 'db' }, spec },
  );
  await until('the first copy', async () => (await statusOf())?.primary);
  const copied = secondsSince(start);
  await until('a standby, and the verification', async () => {
    const status = await statusOf();
    return status?.readyInstances === '2/2' && status.import?.verification;
  });
  const cutOver = (): Promise<unknown> => run('howdah', ['cutover', 'db', '--yes', '--namespace', namespace]);
  const logins = [source, copy].map((each) => loginTo(hostOf(each)));
  const { seconds } = await underPgbench(source, () => writeGap(logins, 2000, cutOver));
  return { copy: copied, cutOver: seconds, switchover: await switchoverGap(namespace, copy) };
}

async function sample(size: number): Promise<Sample> {
  const [from, to] = [await newNamespace('source'), await newNamespace('copy')];
  const disk = `${2000 + 3 * size}Mi`;
  const [source, baseline] = [from, await newNamespace('dump')].map((namespace) =>
    plain(namespace, disk, process.env.HOWDAH_POSTGRES_IMAGE ?? ''),
  ) as [Subject, Subject];
  try {
    await Promise.all([source.create(), baseline.create()]);
    await shell(source, `PGUSER=app pgbench --initialize --quiet --scale=${Math.ceil(size / SCALE_MEGABYTES)} app`);
    await psql(
      source,
      `CREATE ROLE mover LOGIN REPLICATION PASSWORD '${PASSWORD}' IN ROLE app; SET ROLE app; CREATE TABLE beats ();
      ALTER TABLE beats REPLICA IDENTITY FULL; ALTER TABLE pgbench_history REPLICA IDENTITY FULL; RESET ROLE; CHECKPOINT;`,
    );
    const dump = await importing(baseline, source);
    return { dump, ...(await move(source, to, disk)) };
  } finally {
    for (const namespace of [to, from, baseline.namespace]) await clear({ namespace });
  }
}

const rows: string[][] = [];
for (const size of sizes) {
  const samples: Sample[] = [];
  for (let round = 1; round <= rounds; round++) {
    samples.push(await sample(size));
    say(`Round ${round}, ${size} MB: ${JSON.stringify(samples.at(-1))}`);
  }
  const row = (title: string, ours: keyof Sample, theirs: keyof Sample, most: number): string[] => {
    const [own = [], other = []] = [ours, theirs].map((name) => samples.map((each) => each[name]));
    const ratio = (median(own) / median(other)).toFixed(2);
    return [title, `${size} MB`, medianAndRange(own, 's'), medianAndRange(other, 's'), ratio, `${most}`];
  };
  rows.push(
    row('The first copy, beside a parallel dump and restore', 'copy', 'dump', 1.2),
    row('The write gap of a cut-over, beside that of a switchover', 'cutOver', 'switchover', 2),
  );
}
console.log(table(['Measure', 'Data', 'Howdah', 'Beside it', 'Ratio', 'At most'], rows));
