import { z } from 'zod';
import { cronLine } from '../common/cron.ts';
import { cel, entryName, namedList } from '../common/fields.ts';
import { repository, repositoryName } from '../common/repository.ts';
import { timeZoneName } from '../common/time-zone.ts';

export const BACKUP_TYPES = ['full', 'differential', 'incremental', 'logical'] as const;

const schedule = z.strictObject({
  name: entryName(22).describe('What it makes is named `CLUSTER.NAME.TIME`.'),
  cron: cronLine.describe('Five fields, as in `"0 1 * * *"`, or one of `@hourly`, `@daily` and the like.'),
  timeZone: timeZoneName.describe('The zone whose clock it follows.'),
  type: z
    .enum([...BACKUP_TYPES, 'drill'])
    .default('full')
    .describe('What to run.'),
  repository: repositoryName.optional().describe('Default: the first.'),
  keep: z
    .int()
    .min(1)
    .max(100)
    .optional()
    .describe('How many finished runs stay listed (default: 10), and for `logical`, how many dumps stay stored.'),
  suspend: z.boolean().default(false).describe('Runs that fall meanwhile are skipped.'),
});
export type Schedule = z.output<typeof schedule>;

/** By schedule, for those that say. */
export const dumpsToKeep = (schedules: Schedule[]): Record<string, number> =>
  Object.fromEntries(schedules.flatMap(({ name, type, keep }) => (type === 'logical' && keep ? [[name, keep]] : [])));

export const backupSection = z
  .strictObject({
    repositories: namedList(repository, 4).describe('WAL is archived to each, and each gets a first full backup.'),
    jobs: z
      .int()
      .min(1)
      .max(64)
      .optional()
      .describe('How many processes archive, back up, restore or import at once. Default: from `resources`.'),
    from: z
      .enum(['primary', 'standby'])
      .optional()
      .describe(
        'Where physical backups read the files. Default: `primary`, which is also used while no standby streams.',
      ),
    schedules: namedList(schedule, 16).describe('Backups and drills that run by the clock.'),
  })
  .meta(
    cel({
      rule: '!has(self.schedules) || self.schedules.all(s, self.repositories.exists(r, !has(s.repository) || r.name == s.repository))',
      fieldPath: '.schedules',
      message: 'a schedule needs a repository, and may only name one of repositories',
    }),
  );
