import { z } from 'zod';
import { cel, namedList } from '../common/fields.ts';
import { repository } from '../common/repository.ts';
import { scheduleFields, schedulesHaveRepositories, useDefaultRepository } from '../common/schedule.ts';

export const BACKUP_TYPES = ['full', 'differential', 'incremental', 'logical'] as const;

const schedule = z.strictObject({
  ...scheduleFields,
  type: z
    .enum([...BACKUP_TYPES, 'drill'])
    .default('full')
    .describe('What to run.'),
  keep: z
    .int()
    .min(1)
    .max(100)
    .optional()
    .describe('How many finished runs stay listed (default: 10), and for `logical`, how many dumps stay stored.'),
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
    useDefaultRepository,
    schedules: namedList(schedule, 16).describe('Backups and drills that run by the clock.'),
  })
  .meta(cel(schedulesHaveRepositories));
