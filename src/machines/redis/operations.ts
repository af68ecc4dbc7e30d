import type { RedisInstance, RedisObservation } from '../../observe/redis/observation.ts';
import { admitChange } from '../common/operations/admission.ts';
import { endOfMove, endOfReplacement, endOfStall } from '../common/operations/endings.ts';
import type { OperationRules } from '../common/operations/queue.ts';
import { refusedTemplate } from './admission.ts';
import { masterOf } from './members/health.ts';
import { redisMembers } from './members/members.ts';

export const groupOperations: OperationRules<RedisInstance> = {
  members: redisMembers,
  admit: (observation: RedisObservation, spec) =>
    admitChange(redisMembers, observation, spec, masterOf(observation), refusedTemplate(observation)?.reason),
  endOf: (context, operation) =>
    (operation.spec.type === 'Switchover' ? endOfMove : endOfReplacement)(
      redisMembers,
      context.observation,
      operation,
    ) ?? endOfStall(context, operation),
};
