import { z } from 'zod';

export const DEFAULT_VERSION = 17;

export const majorVersion = z.int().min(15).max(18);
export const versionedImage = z.object({
  version: z.int().describe("PostgreSQL's major version."),
  image: z.string().describe('An image that has it.'),
});
export type VersionedImage = z.output<typeof versionedImage>;
