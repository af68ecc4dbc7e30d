/** A position in the WAL, from PostgreSQL's `16/B374D848`. Exact for the first 8 PiB of WAL. */
export function parseLSN(text: string): number {
  const [high = '', low = ''] = text.split('/');
  return Number.parseInt(high, 16) * 2 ** 32 + Number.parseInt(low, 16);
}
