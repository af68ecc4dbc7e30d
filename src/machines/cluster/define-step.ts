import type { AnyActor, Command } from '../../actors/common/actor.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';
import type { Guard } from './guard.ts';
import type { CommonContext, CommonRule, Region, RuleDecision, RuleResult } from './types.ts';

/** Some rules, and the actors whose commands they may return. */
export interface AllowedRules {
  rules: Record<string, CommonRule<Command, CommonObservation>>;
  actors: AnyActor[];
}

/** A leaf of the chart, where rules choose which command runs next. */
export interface Step {
  name: string;
  region: Region;
  /** One sentence, for the visualizer. */
  description: string;
  /** In order of priority. */
  rules: AllowedRules[];
  /** While this does not hold, no rule is asked. */
  requires?: Guard;
  /** Past it, the cluster is Stalled and the step goes on trying, unless its chart names a way out. */
  deadline?: { afterMs: number; reason?: string };
}

type CommandOf<A extends AnyActor> = Parameters<A['run']>[0];

/** A rule that returns the command of any other actor does not compile. With no actors, these rules can only wait. */
export function allow<Actors extends AnyActor[]>(
  rules: Record<string, (observation: never, context: never) => NoInfer<RuleResult<CommandOf<Actors[number]>>>>,
  ...actors: Actors
): AllowedRules {
  return { rules: rules as AllowedRules['rules'], actors };
}

export const defineStep = (step: Step): Step => step;

export const actorsOf = ({ rules }: Step): AnyActor[] => [...new Set(rules.flatMap(({ actors }) => actors))];

/** What all of the step's rules say, in order of priority. */
export function runRules({ rules, requires }: Step, context: CommonContext): RuleDecision[] {
  if (requires && !requires({ context })) return [];
  return rules
    .flatMap((allowed) => Object.entries(allowed.rules))
    .flatMap(([rule, apply]) =>
      [apply(context.observation, context) ?? []].flat().map((decision) => ({ ...decision, rule })),
    );
}
