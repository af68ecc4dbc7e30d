import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { RemoveVolume } from '../../../actors/postgres/members/remove-volume.ts';
import { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import { RestartPostgres } from '../../../actors/postgres/members/restart-postgres.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { defineGuard } from '../../cluster/guard.ts';
import { STALLED_AFTER_MS } from '../../common/diagnosis/problems.ts';
import { updating } from '../../common/updating/chart.ts';
import { specIsAdmitted } from '../admission/guards.ts';
import { members } from '../members/members.ts';
import { repairs } from '../repairing/chart.ts';
import { recordingSwitchover, switchoverChart } from '../switchover/chart.ts';
import type { Context } from '../types.ts';
import { upgradeChart, upgradeHasWork } from '../upgrading/chart.ts';
import { dueChange, isSwitchoverUnderWay } from './due-change.ts';
import { awaitMembers, removeNext, restartNext } from './updating.ts';

const awaitingMembers = defineStep({
  name: 'awaitingMembers',
  region: 'lifecycle',
  description: 'Waits until every member is up. Nothing else is taken down meanwhile.',
  requires: specIsAdmitted,
  deadline: { afterMs: STALLED_AFTER_MS, reason: 'A member has not come back in' },
  rules: [...repairs, allow({ awaitMembers })],
});

const restarting = defineStep({
  name: 'restarting',
  region: 'lifecycle',
  description: 'Restarts one member, once the primary has confirmed that the others follow it.',
  deadline: { afterMs: STALLED_AFTER_MS },
  rules: [allow({ restartNext }, EnsureResource, RestartInstance, RestartPostgres)],
});

const scalingDown = defineStep({
  name: 'scalingDown',
  region: 'lifecycle',
  description: 'Removes a replica that the spec no longer asks for, and deletes its volume.',
  deadline: { afterMs: STALLED_AFTER_MS },
  rules: [allow({ removeNext }, RemoveVolume, RemoveResource)],
});

const switchoverIsUnderWay = defineGuard('status records a switchover', ({ observation }: Context) =>
  isSwitchoverUnderWay(observation),
);
export const updatingJob = updating({
  members,
  dueChange,
  awaitingMembers,
  restarting,
  scalingDown,
  movingPrimary: recordingSwitchover,
  jobs: {
    upgrade: { isWanted: upgradeHasWork, chart: upgradeChart, ends: 'the upgrade has ended, or waits' },
    switchover: { isWanted: switchoverIsUnderWay, chart: switchoverChart, ends: 'the switchover has ended' },
  },
});
