import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { StopInstance } from '../../../actors/common/stop-instance.ts';
import { FinishArchiving } from '../../../actors/postgres/backups/finish-archiving.ts';
import { ConfigurePatroni } from '../../../actors/postgres/patroni/configure-patroni.ts';
import { NoteLastPrimary } from '../../../actors/postgres/patroni/note-last-primary.ts';
import { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { SECOND } from '../../../lib/time.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { stepState } from '../../cluster/step-state.ts';
import { paused } from '../../common/pausing/chart.ts';
import { awaitingLeftovers, finishArchiving } from '../backups/backlog.ts';
import { stopPoolers } from '../poolers/poolers.ts';
import { requireStandby, setFailover, stopPrimary, stopReplicas } from './pausing.ts';

const settingFailover = defineStep({
  name: 'settingFailover',
  region: 'lifecycle',
  description: 'Turns failover off for maintenance, and on for any other pause.',
  rules: [allow({ setFailover }, ConfigurePatroni)],
});

const requiringStandby = defineStep({
  name: 'requiringStandby',
  region: 'lifecycle',
  description: "Has every commit wait for a standby, so that the cluster can wake without the primary's volume.",
  deadline: { afterMs: 20 * SECOND },
  rules: [allow({ requireStandby }, ConfigurePatroni, NoteLastPrimary)],
});

const stoppingReplicas = defineStep({
  name: 'stoppingReplicas',
  region: 'lifecycle',
  description: 'Stops the poolers and the replicas, and notes that the primary is to start first.',
  rules: [allow({ stopPoolers, stopReplicas }, SetGate, StopInstance)],
});

const stoppingPrimary = defineStep({
  name: 'stoppingPrimary',
  region: 'lifecycle',
  description: 'Stops the primary last, so that it has every commit, and keeps everything stopped.',
  rules: [
    allow({ finishArchiving }, FinishArchiving),
    allow({ stopReplicas, stopPrimary }, SetGate, StopInstance, RemoveResource),
  ],
});

export const pausedChart = paused(settingFailover, {
  initial: 'turningFailoverOn',
  states: {
    // A paused Patroni neither stops PostgreSQL nor starts it again.
    turningFailoverOn: stepState(settingFailover, { onDone: awaitingLeftovers.name }),
    [awaitingLeftovers.name]: stepState(awaitingLeftovers, {
      onDone: requiringStandby.name,
      onDeadline: requiringStandby.name,
    }),
    [requiringStandby.name]: stepState(requiringStandby, {
      onDone: stoppingReplicas.name,
      onDeadline: stoppingReplicas.name,
    }),
    [stoppingReplicas.name]: stepState(stoppingReplicas, { onDone: stoppingPrimary.name }),
    [stoppingPrimary.name]: stepState(stoppingPrimary, { onDone: 'asleep' }),
    asleep: stepState(stoppingPrimary),
  },
});
