import { WriteOperation } from '../../../actors/common/write-run.ts';
import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import type { CommonRule } from '../../cluster/types.ts';
import { type OperationRules, queueOperations } from './queue.ts';

export function operationsRegion<I extends CommonInstance>(rules: OperationRules<I>): RegionParts {
  const operations: CommonRule<WriteOperation, CommonObservation<I>> = (_, context) => queueOperations(rules, context);
  const queueing = defineStep({
    name: 'queueingOperations',
    region: 'operations',
    description: 'Admits or refuses operations, one at a time, and concludes them. The lifecycle does their work.',
    rules: [allow({ operations }, WriteOperation)],
  });
  return { working: stepState(queueing), whilePaused: queueing };
}
