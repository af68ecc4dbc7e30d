import { writeFile } from 'node:fs/promises';
import { Command, Option } from 'commander';
import { z } from 'zod';
import { say } from '../support.ts';
import { baseline } from './baseline.ts';
import { howdah } from './howdah.ts';
import { clear, cutGap, deletionGap, secondsToCreate, switchoverGap, transactionsPerSecond } from './measures.ts';
import { MEASURES, type Measure, plot, resultTable, type Samples } from './report.ts';
import type { Subject } from './subject.ts';

const all = Object.keys(MEASURES) as Measure[];
const { rounds, only } = new Command('scripts/bench database')
  .option('--rounds <number>', 'how many samples of each', (text) => z.coerce.number().int().min(1).parse(text), 5)
  .addOption(new Option('--only <measures...>', 'only these').choices(all).default(all))
  .parse()
  .opts<{ rounds: number; only: Measure[] }>();

const results = new Map(only.map((measure): [Measure, Samples] => [measure, { howdah: [], baseline: [] }]));
let pooledErrors = 0;

function record(side: keyof Samples, measures: Measure[], value: number): void {
  say(`${side}, ${measures.join(' and ')}: ${value.toFixed(2)}`);
  for (const measure of measures) results.get(measure)?.[side].push(value);
}

async function using(subject: Subject, work: (subject: Subject, created: number) => Promise<void>): Promise<void> {
  try {
    await work(subject, await secondsToCreate(subject));
  } finally {
    await clear(subject);
  }
}

async function measureFaults(side: keyof Samples, subject: Subject): Promise<void> {
  if (results.has('deleted')) record(side, ['deleted'], (await deletionGap(subject)).seconds);
  if (results.has('cut')) record(side, ['cut'], (await cutGap(subject)).seconds);
}

async function measureHowdah(subject: Subject, created: number): Promise<void> {
  record('howdah', ['create'], created);
  if (results.has('pgbench')) record('howdah', ['pgbench'], await transactionsPerSecond(subject));
  if (results.has('direct')) record('howdah', ['direct'], (await switchoverGap(subject)).seconds);
  if (results.has('pooled')) {
    const { seconds, errors } = await switchoverGap(subject, true);
    pooledErrors += errors;
    record('howdah', ['pooled'], seconds);
  }
  await measureFaults('howdah', subject);
}

/** It has no pooler, so its one switchover stands against both of Howdah's. */
async function measureBaseline(subject: Subject, created: number): Promise<void> {
  record('baseline', ['create'], created);
  if (results.has('direct') || results.has('pooled'))
    record('baseline', ['direct', 'pooled'], (await switchoverGap(subject)).seconds);
  await measureFaults('baseline', subject);
}

const newNamespace = (): string => `bench-${Date.now().toString(36)}`;

for (let round = 0; round < rounds; round++) {
  await using(howdah(newNamespace()), measureHowdah);
  if (only.some((measure) => measure !== 'pgbench')) await using(baseline(newNamespace()), measureBaseline);
  if (results.has('pgbench'))
    await using(baseline(newNamespace(), true), async (subject) =>
      record('baseline', ['pgbench'], await transactionsPerSecond(subject)),
    );
}
console.log(resultTable(results, pooledErrors));
await writeFile('dist/bench/database.svg', await plot(results));
say('The plot is dist/bench/database.svg');
