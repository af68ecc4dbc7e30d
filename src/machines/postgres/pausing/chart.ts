import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { StopInstance } from '../../../actors/common/stop-instance.ts';
import { FinishArchiving } from '../../../actors/postgres/backups/finish-archiving.ts';
import { ConfigurePatroni } from '../../../actors/postgres/patroni/configure-patroni.ts';
import { NoteLastPrimary } from '../../../actors/postgres/patroni/note-last-primary.ts';
import { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { PAUSE_MODES, type PauseMode } from '../../../api/common/pause.ts';
import { SECOND } from '../../../lib/time.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { defineGuard, type Guard, opposite } from '../../cluster/guard.ts';
import type { StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';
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

const modeIs = (mode: PauseMode, phrase: string): Guard =>
  defineGuard(phrase, ({ observation }) => observation.pause?.mode === mode);

const asked: Record<PauseMode, Guard> = {
  reconcile: modeIs('reconcile', 'failover is to stay on'),
  maintenance: modeIs('maintenance', 'failover is to be off'),
  hibernate: modeIs('hibernate', 'every instance is to stop'),
};

const leaving = (mode: PauseMode): Pick<StateConfig, 'always'> => ({
  always: { guard: opposite(asked[mode], 'the pause has changed'), target: 'choosing' },
});

export const pausedChart: StateConfig = {
  initial: 'choosing',
  states: {
    // With no pause left, the way out is the parent's.
    choosing: { always: PAUSE_MODES.map((mode) => ({ guard: asked[mode], target: mode })) },
    reconcile: stepState(settingFailover, leaving('reconcile')),
    maintenance: stepState(settingFailover, leaving('maintenance')),
    hibernate: {
      ...leaving('hibernate'),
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
    },
  },
};
