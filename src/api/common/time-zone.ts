import { z } from 'zod';
import { cel } from './fields.ts';

const NOT_A_ZONE = 'must be a time zone such as UTC or Europe/Berlin';

const clocks = new Map<string, Intl.DateTimeFormat>();

/** Kept, since making one takes far longer than using it. Throws for an unknown zone. */
export function clockIn(timeZone: string): Intl.DateTimeFormat {
  const options = { timeZone, weekday: 'short', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  const clock = clocks.get(timeZone) ?? new Intl.DateTimeFormat('en-US', options);
  clocks.set(timeZone, clock);
  return clock;
}

function isTimeZone(name: string): boolean {
  try {
    return !!clockIn(name);
  } catch {
    return false;
  }
}

export const timeZoneName = z
  .string()
  .min(1)
  .max(64)
  .refine(isTimeZone, NOT_A_ZONE)
  .meta(
    cel(
      { rule: "timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0", message: NOT_A_ZONE },
      // Only the API server would take these for zones.
      {
        rule: "!self.matches('^(Local$|Factory$|posix|right/|localtime$)') && (!self.contains(':') || self.matches('^[-+]([01][0-9]|2[0-3]):[0-5][0-9]$'))",
        message: NOT_A_ZONE,
      },
    ),
  )
  .default('UTC');
