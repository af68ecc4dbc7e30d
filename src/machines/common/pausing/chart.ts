import { PAUSE_MODES, type PauseMode } from '../../../api/common/pause.ts';
import type { Step } from '../../cluster/define-step.ts';
import { defineGuard, type Guard, opposite } from '../../cluster/guard.ts';
import type { StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';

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

export function paused(settingFailover: Step, hibernate: StateConfig): StateConfig {
  return {
    initial: 'choosing',
    states: {
      // With no pause left, the way out is the parent's.
      choosing: { always: PAUSE_MODES.map((mode) => ({ guard: asked[mode], target: mode })) },
      reconcile: stepState(settingFailover, leaving('reconcile')),
      maintenance: stepState(settingFailover, leaving('maintenance')),
      hibernate: { ...hibernate, ...leaving('hibernate') },
    },
  };
}
