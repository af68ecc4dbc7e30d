import type { CommonOperation } from '../../api/common/operation.ts';
import type { RedisInstance, RedisObservation } from '../../observe/redis/observation.ts';
import { wantedSource } from '../../observe/redis/source.ts';
import { type Admission, admitChange } from '../common/operations/admission.ts';
import { type Ending, endOfMove, endOfReplacement, endOfStall } from '../common/operations/endings.ts';
import type { OperationRules } from '../common/operations/queue.ts';
import { refusedTemplate } from './admission.ts';
import { masterOf } from './members/health.ts';
import { redisMembers } from './members/members.ts';
import { admitCutover, admitRestore, endOfCopy, withKeysLeft } from './restoring/operations.ts';
import type { RedisContext } from './types.ts';

function admit(observation: RedisObservation, spec: CommonOperation['spec']): Admission {
  if (spec.type === 'Cutover') return admitCutover(observation);
  if (wantedSource(observation)) return 'the group follows another server, until a Cutover';
  const podRefusal = refusedTemplate(observation)?.reason;
  if (spec.type === 'Restore') return podRefusal ?? admitRestore(observation);
  return admitChange(redisMembers, observation, spec, masterOf(observation), podRefusal);
}

function endOf(observation: RedisObservation, operation: CommonOperation): Ending {
  const { type } = operation.spec;
  if (type === 'Restore' || type === 'Cutover') return endOfCopy(observation, operation);
  return (type === 'Switchover' ? endOfMove : endOfReplacement)(redisMembers, observation, operation);
}

export const groupOperations: OperationRules<RedisInstance> = {
  members: redisMembers,
  holdUp: (observation: RedisObservation) =>
    wantedSource(observation)?.restore ? 'A restore is under way' : undefined,
  admit,
  endOf: (context: RedisContext, operation) =>
    endOf(context.observation, operation) ??
    withKeysLeft(context.observation, operation, endOfStall(context, operation)),
};
