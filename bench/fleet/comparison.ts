import { readFile, writeFile } from 'node:fs/promises';
import { cpus } from 'node:os';
import { table } from '../figures.ts';
import { SIDES, type Side } from './side.ts';

export interface Figures {
  size: number;
  idleCores: number;
  startSeconds: number;
  /** The 99th percentile, at one edit a second. */
  editSeconds: number;
  peakMiB: number;
}

const fileOf = (side: Side): string => `dist/bench/fleet-${side}.json`;

export const saveFigures = (side: Side, figures: Figures[]): Promise<void> =>
  writeFile(fileOf(side), JSON.stringify(figures));

/** Of the largest fleet, beside the release's and beside the smallest. */
export async function comparison(): Promise<string> {
  const [released, current] = await Promise.all(
    SIDES.map(async (side) => JSON.parse(await readFile(fileOf(side), 'utf8')) as Figures[]),
  );
  const [before, small, large] = [released?.at(-1), current?.[0], current?.at(-1)];
  if (!before || !small || !large) throw new Error('a side has no figures');
  const measures: [string, number, number, number][] = [
    ['Cores while idle', large.idleCores, before.idleCores, 0.2],
    ['Seconds to start', large.startSeconds, before.startSeconds, 0.4],
    [
      `Milliseconds to start for each cluster, beside ${small.size}`,
      (1000 * large.startSeconds) / large.size,
      (1000 * small.startSeconds) / small.size,
      1,
    ],
    [`Seconds from edit to write, beside ${small.size}`, large.editSeconds, small.editSeconds, 3],
    ['Peak memory in MiB', large.peakMiB, before.peakMiB, 0.75],
  ];
  const rows = measures.map(([name, ours, theirs, most]) => [
    name,
    ...[ours, theirs, ours / theirs].map((figure) => figure.toPrecision(3)),
    String(most),
  ]);
  return `${table([`With ${large.size} clusters`, 'Howdah', 'Beside it', 'Ratio', 'At most'], rows)}\n\nOn ${cpus().length} cores of ${cpus()[0]?.model}`;
}
