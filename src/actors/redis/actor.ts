import type { RedisObservation } from '../../observe/redis/observation.ts';
import type { Command, CommonActor, CommonTools } from '../common/actor.ts';

export interface RedisTools extends CommonTools {
  observation: RedisObservation;
}

export type RedisActor<C extends Command> = CommonActor<C, RedisTools>;
