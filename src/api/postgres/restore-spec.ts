import { z } from 'zod';
import { standardTime } from '../../lib/time.ts';
import { cel, type CelRule, countOf, inCRD, objectName, ONE_LINE, patterned } from '../common/fields.ts';
import { anyRepository, otherRepository } from '../common/repository.ts';

const NOT_A_TIME =
  'must be a time with a zone, such as 2030-01-31T18:00:00Z or 2030-01-31 19:00:00.5+01: without one it could mean any';
const TIME =
  '^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])[Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]| ?UTC| ?[+-][01][0-9](:?[0-5][0-9])?)$';

function numberOr(pattern: string, message: string, typeName: string): z.ZodType<string | number> {
  return z
    .union([z.string().max(20), z.int()], message)
    .refine((value) => new RegExp(pattern).test(String(value)), message)
    .meta(
      inCRD(
        {
          'x-kubernetes-int-or-string': true,
          maxLength: 20,
          maximum: Number.MAX_SAFE_INTEGER,
          ...cel({ rule: `type(self) == int ? self > 0 : self.matches('${pattern}')`, message }),
        },
        typeName,
      ),
    );
}

const POINTS = ['time', 'lsn', 'xid', 'name'];

const target = z
  .strictObject({
    time: patterned(TIME, 48, NOT_A_TIME).optional().describe('Every commit up to this time, which needs a zone.'),
    lsn: patterned('^[0-9A-Fa-f]{1,8}/[0-9A-Fa-f]{1,8}$', 17, 'must be an LSN such as 16/B374D848')
      .optional()
      .describe('Up to this position in the WAL.'),
    xid: numberOr('^[1-9][0-9]*$', 'must be a transaction ID', 'integer')
      .optional()
      .describe('Up to the commit of this transaction.'),
    name: z.string().min(1).max(63).regex(ONE_LINE).optional().describe('Up to this `pg_create_restore_point`.'),
    endOfBackup: z.boolean().optional().describe('No further than the backup itself.'),
    exclusive: z.boolean().optional().describe('Stops just before the time, LSN or transaction, and not just after.'),
    timeline: numberOr('^(latest|current|[1-9][0-9]*)$', 'must be latest, current or a number', 'integer or string')
      .optional()
      .describe("`latest` (the default), `current` (the backup's own), or a number."),
  })
  .meta(
    cel(
      countOf(
        POINTS,
        '+ (has(self.endOfBackup) && self.endOfBackup ? 1 : 0) <= 1',
        'give one of time, lsn, xid, name and endOfBackup',
      ),
      {
        rule: '!has(self.exclusive) || !self.exclusive || has(self.time) || has(self.lsn) || has(self.xid)',
        fieldPath: '.exclusive',
        message: 'exclusive needs a time, lsn or xid',
      },
    ),
  );
export type Target = z.output<typeof target>;

/** What the API server cannot check. */
export function targetRefusal({ time }: Target = {}): string | undefined {
  return time && !standardTime(time) ? `target.time: there is no such day as ${time}` : undefined;
}

export const backupChoice = patterned(
  '^(latest|oldest|[0-9]{8}-[0-9]{6}(L|F(_[0-9]{8}-[0-9]{6}[DI])?))$',
  33,
  "must be latest, oldest, or a backup's ID such as 20300131-010000F",
);

const common = {
  backup: backupChoice.default('latest').describe('`latest` (the newest before the target), `oldest`, or an ID.'),
  backupRef: objectName
    .optional()
    .describe('A PostgresBackup of this namespace, in place of `repository` and `backup`.'),
  target: target.optional().describe('Where to stop. Default: the end of the archive.'),
};

const refAlone: CelRule = {
  rule: "!has(self.backupRef) || (!has(self.repository) && self.backup == 'latest')",
  message: 'backupRef takes the place of repository and backup',
};

export const sourceRestore = z
  .strictObject({
    repository: otherRepository.optional().describe('It is only read.'),
    ...common,
    ifEmpty: z
      .enum(['fail', 'initialize'])
      .default('fail')
      .describe('What to do if the repository can be read, and holds no backup.'),
  })
  .meta(cel(countOf(['repository', 'backupRef'], '>= 1', 'give repository or backupRef'), refAlone));

export const operationRestore = z
  .strictObject({
    repository: anyRepository.optional().describe("Or only the `name` of the cluster's own. Default: its first."),
    ...common,
    ifEmpty: z.enum(['fail']).optional().describe('An operation never starts a database empty.'),
  })
  .meta(cel(refAlone));

export type RestoreSpec = Omit<z.output<typeof operationRestore>, 'ifEmpty'> & { ifEmpty?: 'fail' | 'initialize' };
