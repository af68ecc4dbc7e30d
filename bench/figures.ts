/** By nearest rank, so it is always a value that was measured. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}

export const median = (values: number[]): number => percentile(values, 0.5);

const short = (value: number): string => (value < 100 ? value.toFixed(1) : value.toFixed(0));

export function medianAndRange(values: number[], unit: string): string {
  return `${short(median(values))} ${unit} (${short(Math.min(...values))}–${short(Math.max(...values))})`;
}

export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}
