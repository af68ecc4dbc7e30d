import { createInterface } from 'node:readline/promises';

/** Text from a cluster or a file may hold escape sequences, which a terminal would obey. */
export function plain(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '\uFFFD');
}

export function table(rows: string[][]): string {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('   ')
        .trimEnd(),
    )
    .join('\n');
}

/** Throws unless the user types the cluster's name, or gave --yes. */
export async function confirm(warning: string, cluster: string, yes?: boolean): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new Error(`${warning} With no terminal to ask on, pass --yes`);
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt
    .question(`${plain(warning)}\nTo go on, type the cluster's name: `)
    .finally(() => prompt.close());
  if (answer.trim() !== cluster) throw new Error('that is not its name, so nothing was done');
}
