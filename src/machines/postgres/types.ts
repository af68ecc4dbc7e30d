import type { Command } from '../../actors/common/actor.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import type { CommonContext, CommonRule } from '../cluster/types.ts';

export type Context = CommonContext<Observation>;

/** With no type of command, it can only wait. */
export type Rule<C extends Command = never> = CommonRule<C, Observation>;
