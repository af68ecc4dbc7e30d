import { Command, Option } from 'commander';
import { z } from 'zod';
import { clear } from '../database/measures.ts';
import { median, medianAndRange, table } from '../figures.ts';
import { run, say } from '../support.ts';
import { howdahGroup } from './howdah.ts';
import { type Disturbance, DISTURBANCES, requestsPerSecond } from './measures.ts';
import { plainGroup } from './plain.ts';
import type { RedisSubject } from './subject.ts';

type Name = keyof typeof DISTURBANCES;

const { rounds, only } = new Command('scripts/bench redis')
  .option('--rounds <number>', 'how many samples of each', (text) => z.coerce.number().int().min(1).parse(text), 3)
  .addOption(
    new Option('--only <disturbance>', 'repeat it on one group of each kind').choices(Object.keys(DISTURBANCES)),
  )
  .parse()
  .opts<{ rounds: number; only?: Name }>();

interface Samples {
  rates: number[];
  disturbances: (Disturbance & { name: string })[];
}

const [ours, theirs]: [Samples, Samples] = [
  { rates: [], disturbances: [] },
  { rates: [], disturbances: [] },
];

async function sample(subject: RedisSubject, samples: Samples): Promise<void> {
  await run('kubectl', ['create', 'namespace', subject.namespace]);
  await subject.start();
  for (let count = 0; count < 3 && !only; count++) samples.rates.push(await requestsPerSecond(subject));
  for (const name of only ? Array<Name>(rounds).fill(only) : (Object.keys(DISTURBANCES) as Name[])) {
    const { seconds, lost } = await DISTURBANCES[name](subject);
    samples.disturbances.push({ name, seconds, lost });
    say(`${subject.namespace}, ${name}: ${seconds.toFixed(1)} s, ${lost} writes lost`);
  }
}

for (let round = 1; round <= (only ? 1 : rounds); round++) {
  const [howdah, plain] = [howdahGroup(`bench-howdah-${Date.now()}`), plainGroup(`bench-plain-${Date.now()}`)];
  await sample(howdah, ours).finally(() => clear(howdah));
  await sample(plain, theirs).finally(() => clear(plain));
}

const of = ({ disturbances }: Samples, name: Name): Disturbance[] => disturbances.filter((each) => each.name === name);
const gapsOf = (samples: Samples, name: Name): number[] => of(samples, name).map(({ seconds }) => seconds);
const lostIn = (samples: Samples, name: Name): string =>
  `${of(samples, name).reduce((sum, { lost }) => sum + lost, 0)}`;

function compared(measure: string, own: number[], plain: number[], unit: string, target: string): string[] {
  return [
    measure,
    medianAndRange(own, unit),
    medianAndRange(plain, unit),
    (median(own) / median(plain)).toFixed(2),
    target,
  ];
}

const allRows = (): string[][] => [
  ...(['switchover', 'rolling update', 'drain'] as const).map((name) => [
    `Writes lost in a ${name}`,
    lostIn(ours, name),
    lostIn(theirs, name),
    '',
    '0',
  ]),
  compared(
    'Write gap in a switchover, beside a killed master',
    gapsOf(ours, 'switchover'),
    gapsOf(theirs, 'master killed'),
    's',
    'at most 0.5',
  ),
  compared(
    'Write gap when the master is killed',
    gapsOf(ours, 'master killed'),
    gapsOf(theirs, 'master killed'),
    's',
    '',
  ),
  compared(
    "Write gap when the master's node is cut off",
    gapsOf(ours, 'node cut off'),
    gapsOf(theirs, 'node cut off'),
    's',
    'at most 1.1',
  ),
  compared('`valkey-benchmark`', ours.rates, theirs.rates, 'requests/s', 'at least 0.95'),
];

const rows = only ? [compared(`Write gap: ${only}`, gapsOf(ours, only), gapsOf(theirs, only), 's', '')] : allRows();
console.log(table(['Measure', 'Howdah', 'Plain', 'Ratio', 'Target'], rows));
