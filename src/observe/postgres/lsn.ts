/** A position in the WAL, from PostgreSQL's `16/B374D848`. Exact for the first 8 PiB of WAL. */
export function parseLSN(text: string): number {
  const [high = '', low = ''] = text.split('/');
  return Number.parseInt(high, 16) * 2 ** 32 + Number.parseInt(low, 16);
}

export const timelineOf = (segment: string): number => Number.parseInt(segment.slice(0, 8), 16);

interface Position {
  timeline: number;
  lsn: string;
}

export function furthestFirst(a: Position, b: Position): number {
  return b.timeline - a.timeline || parseLSN(b.lsn) - parseLSN(a.lsn);
}
