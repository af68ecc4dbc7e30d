import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { WriteOperation } from '../../../actors/common/write-run.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { Drill } from '../../../actors/postgres/restoring/drill.ts';
import { CopyPrograms } from '../../../actors/postgres/upgrading/copy-programs.ts';
import { UpgradeCopy } from '../../../actors/postgres/upgrading/upgrade-copy.ts';
import { isRunning } from '../../../api/common/run.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { defineGuard, opposite } from '../../cluster/guard.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { specIsAdmitted } from '../admission/guards.ts';
import type { Context } from '../types.ts';
import { admitDrill, drillsHeld, runDrill } from './drills.ts';

const awaitingDrill = defineStep({
  name: 'awaitingDrill',
  region: 'drills',
  description: 'Admits or refuses the next drill, and removes what the last one left.',
  requires: specIsAdmitted,
  rules: [allow({ admitDrill }, WriteOperation, RemoveResource)],
});

const drilling = defineStep({
  name: 'drilling',
  region: 'drills',
  description: 'Restores a backup in a scratch pod, or upgrades a copy there, and checks the result.',
  requires: specIsAdmitted,
  rules: [
    allow({ runDrill }, EnsureResource, RemoveResource, Drill, CopyPrograms, UpgradeCopy, WriteStatus, WriteOperation),
  ],
});

const holdingDrills = defineStep({
  name: 'holdingDrills',
  region: 'drills',
  description: 'Starts no drill, and tells those that wait why.',
  rules: [allow({ drillsHeld }, WriteOperation)],
});

const isDrilling = defineGuard('a drill is running', ({ observation }: Context) => observation.drills.some(isRunning));

export const drillsRegion: RegionParts = {
  working: {
    initial: awaitingDrill.name,
    states: {
      [awaitingDrill.name]: stepState(awaitingDrill, { always: { guard: isDrilling, target: drilling.name } }),
      [drilling.name]: stepState(drilling, {
        always: { guard: opposite(isDrilling, 'the drill has ended'), target: awaitingDrill.name },
      }),
    },
  },
  whilePaused: holdingDrills,
};
