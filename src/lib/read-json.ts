import type { z } from 'zod';

/** JSON that something else wrote, and that anyone may have edited. What does not fit reads as unset. */
export function readJson<T>(schema: z.ZodType<T>, text: string | undefined): T | undefined {
  try {
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
