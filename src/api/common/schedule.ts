import { z } from 'zod';
import { cronLine } from './cron.ts';
import { type CelRule, entryName } from './fields.ts';
import { repositoryName } from './repository.ts';
import { timeZoneName } from './time-zone.ts';

export const scheduleFields = {
  name: entryName(22).describe('What it makes is named `CLUSTER.NAME.TIME`.'),
  cron: cronLine.describe('Five fields, as in `"0 1 * * *"`, or one of `@hourly`, `@daily` and the like.'),
  timeZone: timeZoneName.describe('The zone whose clock it follows.'),
  repository: repositoryName.optional().describe('Default: the first.'),
  suspend: z.boolean().default(false).describe('Runs that fall meanwhile are skipped.'),
};

export interface CommonSchedule extends z.output<z.ZodObject<typeof scheduleFields>> {
  type: string;
  keep?: number;
}

export const useDefaultRepository = z
  .boolean()
  .optional()
  .describe("With `false`, it does not get the operator's default repository while it has none of its own.");

export const schedulesHaveRepositories: CelRule = {
  rule: '!has(self.schedules) || self.schedules.all(s, !has(s.repository) || self.repositories.exists(r, r.name == s.repository))',
  fieldPath: '.schedules',
  message: 'a schedule may only name one of repositories',
};
