import { z } from 'zod';
import { cel, namedList, objectName, patterned } from '../common/fields.ts';
import { nameOrStore, oneStore, repositoryFields } from '../common/repository.ts';
import { scheduleFields, schedulesHaveRepositories, useDefaultRepository } from '../common/schedule.ts';

const redisRepository = repositoryFields.omit({ whenBehind: true, compression: true, retention: true });
const AS_ABOVE = { typeName: 'repository' };

export type RedisRepository = Omit<z.output<typeof redisRepository>, 'name'> & { name?: string };

const schedule = z.strictObject({
  ...scheduleFields,
  type: z.enum(['full', 'drill']).default('full').describe('What to run.'),
  keep: z
    .int()
    .min(1)
    .max(100)
    .optional()
    .describe('How many of its backups stay stored. Default: all, of which 10 are listed.'),
  keepAfterDeletion: z.boolean().default(true).describe('Whether its backups stay stored when the group is deleted.'),
});

export const redisBackupSection = z
  .strictObject({
    repositories: namedList(redisRepository.meta(cel(oneStore)), 4).describe(
      'Where backups may go. `path` defaults to `NAMESPACE/NAME.redis`.',
    ),
    useDefaultRepository,
    schedules: namedList(schedule, 16).describe('Backups and drills that run by the clock.'),
  })
  .meta(cel(schedulesHaveRepositories));

export const redisRestore = z
  .strictObject({
    repository: redisRepository
      .partial({ name: true })
      .meta({ ...AS_ABOVE, ...cel(...nameOrStore) })
      .optional()
      .describe("It is only read. For one of the group's own, give only its `name`. Default: the group's first."),
    backup: patterned(
      '^(latest|oldest|[0-9a-f]{8,64})$',
      64,
      "must be latest, oldest, or a backup's ID such as 4f2a9c1e",
    )
      .default('latest')
      .describe('`latest`, `oldest`, or an ID.'),
    backupRef: objectName
      .optional()
      .describe('A RedisBackup of this namespace, in place of `repository` and `backup`.'),
  })
  .meta(
    cel({
      rule: "!has(self.backupRef) || (!has(self.repository) && self.backup == 'latest')",
      message: 'backupRef takes the place of repository and backup',
    }),
  );

export type RedisRestore = z.output<typeof redisRestore>;

export function describeBackup({ backup = 'latest', backupRef }: Partial<RedisRestore> = {}): string {
  return /^(latest|oldest)$/.test(backup) && !backupRef ? `the ${backup} backup` : `the backup ${backupRef ?? backup}`;
}
