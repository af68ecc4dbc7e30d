import type { StandbyStatus } from '../../../api/postgres/backup-status.ts';
import { standbyOutput } from '../../../api/postgres/contract/commands.ts';
import { timestamp } from '../../../lib/time.ts';
import { type Command, done } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor } from '../actor.ts';
import { awaitCredentials } from './await-credentials.ts';

const output = standbyOutput.transform(
  ({ streaming, lsn, replayed, lag, problems }): StandbyStatus => ({
    streaming,
    lagBytes: lag ?? undefined,
    replayedLSN: lsn,
    replayedCommitAt: replayed ? timestamp(replayed * 1000) : undefined,
    problem: problems[0],
  }),
);

export type CheckStandby = Command<'CheckStandby', { instance: string }>;

export const CheckStandby: Actor<CheckStandby> = {
  type: 'CheckStandby',
  run: async ({ instance }, tools) => {
    const waiting = await awaitCredentials(instance, tools);
    if (waiting) return waiting;
    const standby = output.parse(JSON.parse(await tools.run(instance, ['howdah-standby'])));
    await updateStatus({ standby }, tools);
    return done;
  },
};
