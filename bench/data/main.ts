import { Command, Option } from 'commander';
import { z } from 'zod';
import { clear } from '../database/measures.ts';
import { median, medianAndRange, table } from '../figures.ts';
import { list, say } from '../support.ts';
import { type Howdah, howdah } from './howdah.ts';
import {
  delayS3,
  drain,
  fullBackup,
  importing,
  incrementalBackup,
  load,
  replica,
  restore,
  switchoverGap,
} from './measures.ts';
import { newNamespace } from './namespaces.ts';
import { plain } from './plain.ts';
import { kubectl, type Subject } from './subject.ts';

/** `most` bounds the ratio of Howdah's median to the other's. */
const MEASURES = {
  full: { title: 'A full backup', most: 1.1 },
  incremental: { title: 'An incremental backup', most: 1.1 },
  drain: { title: 'Draining 2 GB of WAL', most: 1.1 },
  restore: { title: 'A restore with 2 GB of WAL', most: 1.2 },
  replica: { title: 'A new replica under pgbench', most: 1.1 },
  import: { title: 'An import', most: 1.1 },
  switchover: { title: 'The write gap of a switchover, with and without a backlog', most: 1.2 },
};
type Measure = keyof typeof MEASURES;

const numbers =
  (least: number) =>
  (text: string): number[] =>
    z.array(z.coerce.number().int().min(least)).parse(text.split(','));
const all = Object.keys(MEASURES) as Measure[];
const { rounds, sizes, delays, only } = new Command('scripts/bench data')
  .option('--rounds <number>', 'how many samples of each', (text) => z.coerce.number().int().min(1).parse(text), 3)
  .option('--sizes <megabytes>', 'with commas', numbers(20), [500, 5000])
  .option('--delays <ms>', 'of S3, with commas', numbers(0), [0, 30])
  .addOption(new Option('--only <measures...>', 'only these').choices(all).default(all))
  .parse()
  .opts<{ rounds: number; sizes: number[]; delays: number[]; only: Measure[] }>();

const results = new Map<string, { measure: Measure; size: number; delay?: number; samples: [number[], number[]] }>();
const memory: string[] = [];

/** Howdah's side is the first. They go by turns. */
async function compare<T>(
  measure: Measure,
  where: { size: number; delay?: number },
  sides: T[],
  take: (side: T) => Promise<number>,
): Promise<void> {
  const key = JSON.stringify([measure, where]);
  const result = results.get(key) ?? { measure, ...where, samples: [[], []] };
  for (const [index, side] of sides.entries()) {
    const seconds = await take(side);
    result.samples[index]?.push(seconds);
    say(`${key}, ${index === 0 ? 'Howdah' : 'beside'}: ${seconds.toFixed(2)} s`);
  }
  if (only.includes(measure)) results.set(key, result);
}

async function measureRepository(size: number, delay: number, sides: Subject[]): Promise<void> {
  const wants = (...measures: Measure[]): boolean => measures.some((each) => only.includes(each));
  await delayS3(delay);
  if (wants('full', 'incremental', 'restore')) await compare('full', { size, delay }, sides, fullBackup);
  if (wants('incremental')) await compare('incremental', { size, delay }, sides, incrementalBackup);
  if (wants('drain', 'restore')) await compare('drain', { size, delay }, sides, drain);
  if (wants('restore')) await compare('restore', { size, delay }, sides, restore);
  await delayS3(0);
}

async function measureRound(size: number, ours: Howdah, theirs: Subject): Promise<void> {
  const sides = [ours, theirs];
  for (const delay of delays) await measureRepository(size, delay, sides);
  if (only.includes('import')) await compare('import', { size }, sides, (side) => importing(side, theirs));
  if (only.includes('replica')) await compare('replica', { size }, sides, replica);
}

async function measureSwitchovers(size: number, ours: Howdah): Promise<void> {
  await ours.addReplica();
  for (let round = 0; round < rounds; round++)
    await compare('switchover', { size }, [true, false], (hasBacklog) => switchoverGap(ours, hasBacklog));
}

async function operatorMegabytes(): Promise<number> {
  const [operator] = await list('Pod', 'howdah-system');
  const metrics = await (await fetch(`http://${operator?.status?.podIP}:8080/metrics`)).text();
  return Number(/^process_resident_memory_bytes (\S+)/m.exec(metrics)?.[1]) / 1e6;
}

for (const size of sizes) {
  const volume = `${2 * size + 8000}M`;
  const ours = howdah(await newNamespace('howdah'), volume);
  const namespaces = [ours.namespace, await newNamespace('plain')];
  try {
    await ours.create();
    const image = await kubectl(ours.namespace, [
      'get',
      'pod',
      ours.pod,
      '--output=jsonpath={.spec.containers[0].image}',
    ]);
    const theirs = plain(namespaces[1] ?? '', volume, image);
    await theirs.create();
    // Howdah has taken one too, which the next one expires.
    await theirs.backUp('full');
    for (const side of [ours, theirs]) await load(side, size);
    for (let round = 0; round < rounds; round++) await measureRound(size, ours, theirs);
    if (only.includes('switchover')) await measureSwitchovers(size, ours);
    memory.push(`${(await operatorMegabytes()).toFixed(0)} MB after ${size} MB`);
  } finally {
    await delayS3(0);
    for (const namespace of namespaces) await clear({ namespace });
  }
}

const rows = all.flatMap((name) =>
  [...results.values()]
    .filter(({ measure }) => measure === name)
    .map(({ size, delay, samples }) => [
      MEASURES[name].title,
      `${size} MB`,
      delay === undefined ? '' : `${delay} ms`,
      ...samples.map((values) => medianAndRange(values, 's')),
      (median(samples[0]) / median(samples[1])).toFixed(2),
      `≤ ${MEASURES[name].most}`,
    ]),
);
console.log(table(['Measure', 'Data', 'S3 delay', 'Howdah', 'Beside', 'Ratio', 'Target'], rows));
console.log(`\nThe operator's resident memory was ${memory.join(', and ')}.`);
