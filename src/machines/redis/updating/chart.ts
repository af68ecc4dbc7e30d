import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { HandOver } from '../../../actors/redis/hand-over.ts';
import { MINUTE } from '../../../lib/time.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { defineGuard } from '../../cluster/guard.ts';
import type { Job } from '../../cluster/lifecycle.ts';
import { stepState } from '../../cluster/step-state.ts';
import { STALLED_AFTER_MS } from '../../common/diagnosis/problems.ts';
import { updating } from '../../common/updating/chart.ts';
import { isKindDue } from '../../common/updating/due-change.ts';
import { groupIsAdmitted } from '../admission.ts';
import { redisMembers } from '../members/members.ts';
import { groupRepairs } from '../repairing/chart.ts';
import type { RedisContext } from '../types.ts';
import { dueGroupChange, isRebuildGoingOn } from './changes.ts';
import { advanceRebuild, beginRebuild } from './rebuilding.ts';
import { awaitTurn, handOver, removeMember, restartMember } from './updating.ts';

const deadline = { afterMs: STALLED_AFTER_MS };

export const updatingGroup = updating({
  members: redisMembers,
  dueChange: dueGroupChange,
  awaitingMembers: defineStep({
    name: 'awaitingMembers',
    region: 'lifecycle',
    description: 'Waits until every server and Sentinel is up. Nothing else is taken down meanwhile.',
    requires: groupIsAdmitted,
    deadline: { ...deadline, reason: 'A member has not come back in' },
    rules: [...groupRepairs, allow({ awaitTurn })],
  }),
  restarting: defineStep({
    name: 'restarting',
    region: 'lifecycle',
    description: 'Restarts one server or Sentinel.',
    deadline,
    rules: [allow({ restartMember }, EnsureResource, RemoveResource)],
  }),
  scalingDown: defineStep({
    name: 'scalingDown',
    region: 'lifecycle',
    description: 'Removes a replica or a Sentinel that the spec no longer asks for.',
    deadline,
    rules: [allow({ removeMember }, RemoveResource)],
  }),
  movingPrimary: defineStep({
    name: 'switchingOver',
    region: 'lifecycle',
    description: "Has the master's pod hand over to a replica, with no write lost.",
    deadline: { afterMs: 2 * MINUTE, reason: 'No switchover within' },
    rules: [allow({ handOver }, HandOver)],
  }),
});

const rebuilding = defineStep({
  name: 'rebuilding',
  region: 'lifecycle',
  description: 'Syncs a replica onto a new volume, and then removes its old one.',
  rules: [allow({ beginRebuild, advanceRebuild }, EnsureResource, RemoveResource)],
});

export const rebuildingGroup: Job = {
  isWanted: defineGuard(
    'a server needs a new volume',
    ({ observation }: RedisContext) =>
      isRebuildGoingOn(observation) || isKindDue(dueGroupChange(observation), 'rebuild'),
  ),
  chart: { initial: rebuilding.name, states: { [rebuilding.name]: stepState(rebuilding) } },
};
