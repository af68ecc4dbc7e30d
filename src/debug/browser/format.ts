/** The two largest units, as in `4m 05s`. */
export function duration(ms: number): string {
  const seconds = Math.max(Math.floor(ms / 1000), 0);
  const pair = (large: number, unit: string, small: number, smallUnit: string): string =>
    `${Math.floor(large)}${unit}${small >= 1 ? ` ${String(Math.floor(small)).padStart(2, '0')}${smallUnit}` : ''}`;
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return pair(seconds / 60, 'm', seconds % 60, 's');
  if (seconds < 86_400) return pair(seconds / 3600, 'h', (seconds / 60) % 60, 'm');
  return pair(seconds / 86_400, 'd', (seconds / 3600) % 24, 'h');
}

export function preciseDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)}s` : duration(ms);
}

/** Whole minutes after the first, so that a long list is rarely drawn again. */
export const age = (ms: number): string => duration(ms < 60_000 ? ms : ms - (ms % 60_000));

export function bytes(count: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), 4);
  return `${Number((count / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export const timeOfDay = (at: number): string => new Date(at).toLocaleTimeString([], { hourCycle: 'h23' });

/** Nothing for the reader's today, and the year only if it is another. */
export function dateUnlessToday(at: number): string | undefined {
  const [date, today] = [new Date(at), new Date()];
  if (date.toDateString() === today.toDateString()) return undefined;
  const year = date.getFullYear() === today.getFullYear() ? undefined : 'numeric';
  return date.toLocaleDateString([], { year, month: 'short', day: 'numeric' });
}

export const timeAndDate = (at: number): string => [timeOfDay(at), dateUnlessToday(at)].filter(Boolean).join(' on ');

/** A state's path below its region. */
export const pathOf = (id: string): string => id.split('.').slice(1).join(' › ');
