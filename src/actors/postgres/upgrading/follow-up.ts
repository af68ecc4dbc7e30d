import { taskState } from '../../../api/postgres/contract/tasks.ts';
import { jobsOf } from '../../../builders/postgres/backups/jobs.ts';
import type { Command } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { pinnedExtensions } from './upgrade-copy.ts';

export type FollowUp = Command<'FollowUp', { primary: string }>;

/** Has the upgraded primary gather statistics and update its extensions, and tells how far that is. */
export const FollowUp: Actor<FollowUp> = {
  type: 'FollowUp',
  run: async ({ primary }, { observation: { cluster }, run }) => {
    const request = JSON.stringify({ jobs: jobsOf(cluster), pinned: pinnedExtensions(cluster) });
    return { result: 'done', task: taskState.parse(JSON.parse(await run(primary, ['howdah-after-upgrade'], request))) };
  },
};
