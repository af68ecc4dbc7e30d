import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { RequestRun } from '../../../actors/common/request-run.ts';
import { WriteBackup } from '../../../actors/common/write-run.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { Backup } from '../../../actors/postgres/backups/backup.ts';
import { CheckStandby } from '../../../actors/postgres/backups/check-standby.ts';
import { EnsureRemotes } from '../../../actors/postgres/backups/ensure-remotes.ts';
import { SurveyRepository } from '../../../actors/postgres/backups/survey-repository.ts';
import { isRunning } from '../../../api/common/run.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { defineGuard, opposite } from '../../cluster/guard.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { specIsAdmitted } from '../admission/guards.ts';
import type { Context } from '../types.ts';
import { copyCredentials, forgetRepositories, notePromotion, standbyLag, surveys } from './archiving.ts';
import { backupQueue, backupsHeld, baselines } from './backups.ts';
import { pruneRuns, schedules } from './schedules.ts';

const reading = [allow({ surveys }, SurveyRepository), allow({ standbyLag }, CheckStandby)];

const archiving = defineStep({
  name: 'archiving',
  region: 'archiving',
  description: 'Gives pods their credentials, and has the primary claim and read each repository.',
  requires: specIsAdmitted,
  rules: [
    allow({ copyCredentials }, EnsureRemotes, RemoveResource),
    allow({ notePromotion, forgetRepositories }, WriteStatus),
    ...reading,
  ],
});

const archivingWhilePaused = defineStep({
  name: 'archivingWhilePaused',
  region: 'archiving',
  description: 'Only reads the repositories, so that status stays true.',
  requires: specIsAdmitted,
  rules: reading,
});

export const archivingRegion: RegionParts = { working: stepState(archiving), whilePaused: archivingWhilePaused };

const queueingBackups = defineStep({
  name: 'queueingBackups',
  region: 'backups',
  description: 'Runs the schedules, and takes one backup at a time.',
  requires: specIsAdmitted,
  rules: [
    allow({ schedules }, RequestRun, WriteStatus),
    allow({ baselines }, RequestRun),
    allow({ pruneRuns }, RemoveResource),
    allow({ backupQueue }, WriteBackup, Backup),
  ],
});

const holdingBackups = defineStep({
  name: 'holdingBackups',
  region: 'backups',
  description: 'Starts no backup, and tells those that wait why.',
  rules: [allow({ backupsHeld }, WriteBackup)],
});

const isBackingUp = defineGuard('a backup is running', ({ observation }: Context) =>
  observation.backups.some(isRunning),
);

export const backupsRegion: RegionParts = {
  working: {
    initial: 'scheduling',
    states: {
      scheduling: stepState(queueingBackups, { always: { guard: isBackingUp, target: 'backingUp' } }),
      backingUp: stepState(queueingBackups, {
        always: { guard: opposite(isBackingUp, 'the backup has ended'), target: 'scheduling' },
      }),
    },
  },
  whilePaused: holdingBackups,
};
