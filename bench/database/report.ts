import { median, medianAndRange, table } from '../figures.ts';
import { run } from '../support.ts';

/** `most` and `least` bound the ratio of Howdah's median to the baseline's. */
export const MEASURES = {
  create: { title: 'Applied to three ready instances', unit: 's', most: 1 },
  pooled: { title: 'Switchover, through the pooler', unit: 's', most: 0.35 },
  direct: { title: 'Switchover, direct', unit: 's', most: 0.85 },
  deleted: { title: "Primary's pod deleted", unit: 's', most: 0.5 },
  cut: { title: "Primary's node cut off", unit: 's', most: 0.9 },
  pgbench: { title: 'pgbench', unit: 'tps', least: 0.97 },
};
export type Measure = keyof typeof MEASURES;

export interface Samples {
  howdah: number[];
  baseline: number[];
}

export function resultTable(results: Map<Measure, Samples>, pooledErrors: number): string {
  const rows = [...results].map(([name, { howdah, baseline }]) => {
    const measure = MEASURES[name];
    const ratio = median(howdah) / median(baseline);
    const [isMet, target] =
      'most' in measure ? [ratio <= measure.most, `≤ ${measure.most}`] : [ratio >= measure.least, `≥ ${measure.least}`];
    const errors = name === 'pooled' ? pooledErrors : 0;
    const outcome = `${isMet && errors === 0 ? 'Met' : '**Missed**'}${name === 'pooled' ? `, with ${errors} errors` : ''}`;
    const figures = [howdah, baseline].map((values) => medianAndRange(values, measure.unit));
    return [measure.title, ...figures, ratio.toFixed(2), target, outcome];
  });
  return table(['Measure', 'Howdah', 'Baseline', 'Ratio', 'Target', 'Outcome'], rows);
}

/** Every sample, a panel for each measure. Gives SVG. */
export function plot(results: Map<Measure, Samples>): Promise<string> {
  const series = (row: number, colour: string): string => `'-' using 1:(${row}) with points pt 7 lc '${colour}'`;
  const panels = [...results].flatMap(([name, { howdah, baseline }]) => [
    `set title "${MEASURES[name].title} (${MEASURES[name].unit})"`,
    `set xrange [0:${Math.max(...howdah, ...baseline) * 1.1}]`,
    `plot ${series(2, '#504f58d9')}, ${series(1, '#50777777')}`,
    ...[...howdah, 'e', ...baseline, 'e'].map(String),
  ]);
  const lines = [
    `set terminal svg size 900,${140 * Math.ceil(results.size / 2)} font 'sans,13' background 'white'`,
    `set multiplot layout ${Math.ceil(results.size / 2)},2`,
    `unset key; set border 1; set xtics nomirror; set yrange [0.4:2.6]; set ytics scale 0 ('Baseline' 1, 'Howdah' 2)`,
    ...panels,
    'unset multiplot',
  ];
  return run('gnuplot', [], lines.join('\n'));
}
