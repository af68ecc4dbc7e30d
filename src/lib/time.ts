import { z } from 'zod';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const DAY = 24 * 60 * MINUTE;

const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: 60 * MINUTE, d: DAY };

export const duration = z
  .string()
  .max(24)
  .regex(/^([0-9]{1,6}[smhd]){1,4}$/, 'must be a duration such as 90s, 1h30m or 7d');

export function millisecondsOf(text: string): number {
  return [...text.matchAll(/(\d+)(\w)/g)].reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNITS[unit] ?? 0),
    0,
  );
}

/** In the largest unit of which there are at least two. */
export function describeDuration(ms: number): string {
  const units = { days: DAY, hours: 60 * MINUTE, minutes: MINUTE };
  const [name, length] = Object.entries(units).find(([, each]) => ms >= 2 * each) ?? ['seconds', SECOND];
  return `${Math.max(Math.round(ms / length), 2)} ${name}`;
}

/** As Kubernetes writes times. */
export function timestamp(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+/, '');
}

const zonedTime = z.union([z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 })]);

/** A time with a zone, as RFC 3339, `date` or PostgreSQL writes it, in RFC 3339. Without one it could mean anything. */
export function standardTime(text: string): string | undefined {
  const standard = text
    .trim()
    .toUpperCase()
    .replace(' ', 'T')
    .replace(/ ?UTC$/, 'Z')
    .replace(/(?<=:[\d.]+) ?([+-]\d\d):?(\d\d)?$/, (_, hours: string, minutes = '00') => `${hours}:${minutes}`);
  return zonedTime.safeParse(standard).success ? standard : undefined;
}

export function parseZonedTime(text: string): number | undefined {
  const standard = standardTime(text);
  return standard === undefined ? undefined : Date.parse(standard);
}
