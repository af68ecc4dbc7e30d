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

export const schedulesHaveRepositories: CelRule = {
  rule: '!has(self.schedules) || self.schedules.all(s, self.repositories.exists(r, !has(s.repository) || r.name == s.repository))',
  fieldPath: '.schedules',
  message: 'a schedule needs a repository, and may only name one of repositories',
};
