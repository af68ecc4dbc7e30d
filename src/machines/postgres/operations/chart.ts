import { WriteOperation } from '../../../actors/postgres/write-run.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { operations } from './operations.ts';

const queueingOperations = defineStep({
  name: 'queueingOperations',
  region: 'operations',
  description: 'Admits or refuses operations, one at a time, and concludes them. The lifecycle does their work.',
  rules: [allow({ operations }, WriteOperation)],
});

export const operationsRegion: RegionParts = {
  working: stepState(queueingOperations),
  whilePaused: queueingOperations,
};
