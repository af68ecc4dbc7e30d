import type { Command } from '../../actors/common/actor.ts';
import type { RedisObservation } from '../../observe/redis/observation.ts';
import type { CommonContext, CommonRule } from '../cluster/types.ts';

export type RedisContext = CommonContext<RedisObservation>;

/** With no type of command, it can only wait. */
export type RedisRule<C extends Command = never> = CommonRule<C, RedisObservation>;
