import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { RemoveVolume } from '../../../actors/postgres/members/remove-volume.ts';
import { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import { StartRebuild } from '../../../actors/postgres/members/start-rebuild.ts';
import { StopPatroni } from '../../../actors/postgres/members/stop-patroni.ts';
import { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { defineGuard } from '../../cluster/guard.ts';
import type { Job } from '../../cluster/lifecycle.ts';
import { stepState } from '../../cluster/step-state.ts';
import { STALLED_AFTER_MS } from '../../common/diagnosis/problems.ts';
import { keepFence } from '../fencing/fencing.ts';
import { repairBroken } from '../repairing/repairs.ts';
import type { Context } from '../types.ts';
import { isRebuildUnderWay, mayBegin } from '../updating/due-change.ts';
import {
  awaitClone,
  beginRebuild,
  failedRebuild,
  moveToNewVolume,
  removeFailedAttempts,
  retireOldVolumes,
} from './rebuilding.ts';

const makingVolume = defineStep({
  name: 'makingVolume',
  region: 'lifecycle',
  description: 'Makes a new volume for the replica. The old one stays.',
  deadline: { afterMs: STALLED_AFTER_MS },
  rules: [allow({ beginRebuild }, StartRebuild)],
});

const moving = allow(
  { removeFailedAttempts, repairBroken, moveToNewVolume },
  EnsureResource,
  RestartInstance,
  RemoveResource,
);

const movingToNewVolume = defineStep({
  name: 'movingToNewVolume',
  region: 'lifecycle',
  description: 'Gives the replica a pod on its new volume.',
  rules: [moving],
});

const cloning = defineStep({
  name: 'cloning',
  region: 'lifecycle',
  description: 'Waits for the clone. That takes as long as the data is large, so only a lack of progress stalls it.',
  rules: [allow({ keepFence }, SetGate, StopPatroni), moving, allow({ failedRebuild, awaitClone })],
});

const retiringOldVolume = defineStep({
  name: 'retiringOldVolume',
  region: 'lifecycle',
  description: 'Deletes the old volume, once the primary has confirmed that the new copy follows it.',
  rules: [...cloning.rules, allow({ retireOldVolumes }, RemoveVolume, EnsureResource)],
});

const needsVolume = defineGuard('a member needs a new volume', ({ observation }: Context) =>
  mayBegin(observation, 'rebuild'),
);
const hasVolume = defineGuard('a member has its new volume', ({ observation }: Context) =>
  isRebuildUnderWay(observation),
);

export const rebuildingJob: Job = {
  isWanted: defineGuard(
    'a member must be cloned anew',
    (context) => needsVolume({ context }) || hasVolume({ context }),
  ),
  chart: {
    initial: makingVolume.name,
    states: {
      [makingVolume.name]: stepState(makingVolume, { always: { guard: hasVolume, target: 'replacingVolume' } }),
      replacingVolume: {
        initial: movingToNewVolume.name,
        always: { guard: needsVolume, target: makingVolume.name },
        states: {
          [movingToNewVolume.name]: stepState(movingToNewVolume, { onDone: cloning.name }),
          [cloning.name]: stepState(cloning, { onDone: retiringOldVolume.name }),
          [retiringOldVolume.name]: stepState(retiringOldVolume),
        },
      },
    },
  },
};
