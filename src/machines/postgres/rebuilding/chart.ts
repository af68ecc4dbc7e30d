import type { StateConfig } from '../../cluster/chart-setup.ts';
import { due, finishing, patiently, working } from '../../cluster/vocabulary.ts';

export const REBUILDS = ['beginRebuild', 'rebuild'] as const;

/** A clone takes as long as the data is large, so it has no deadline. */
export const rebuildingChart: StateConfig = {
  initial: 'makingVolume',
  states: {
    makingVolume: { ...patiently('beginningRebuild'), always: { guard: due('rebuild'), target: 'filling' } },
    filling: {
      initial: 'movingToNewVolume',
      always: { guard: due('beginRebuild'), target: 'makingVolume' },
      states: {
        movingToNewVolume: finishing('movingToNewVolume', 'cloning'),
        cloning: finishing('cloning', 'retiringOldVolume'),
        retiringOldVolume: working('retiringOldVolume'),
      },
    },
  },
};
