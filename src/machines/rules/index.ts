import type { Decision, Fact, Situation, StepName } from '../chart-types.ts';
import { admit, isAdmitted } from './admission.ts';
import { coldStart } from './cold-start.ts';
import { patroniConfig, settingsTrial } from './configuration.ts';
import { certificates, defaultRole } from './credentials.ts';
import { awaitInstances, awaitSynchronousStandbys, forbiddenTemplate, unappliedEdit } from './diagnosis.ts';
import { facts } from './facts.ts';
import { report } from './report.ts';
import { budgets, foundation, podMetadata } from './resources.ts';
import { formerPrimaries, serviceObjects } from './routing.ts';
import type { Rule } from './rule.ts';
import { release, stopInstances } from './teardown.ts';
import { volumes } from './volumes.ts';
import { releaseDeletedVolume, repairBroken, workloads } from './workloads.ts';

type Rules = Record<string, Rule>;

/** Each step's rules, in order of priority. */
const rules: Record<StepName, Rules> = {
  starting: { forbiddenTemplate, repairBroken, coldStart, awaitInstances, awaitSynchronousStandbys },
  serving: {
    forbiddenTemplate,
    repairBroken,
    coldStart,
    releaseDeletedVolume,
    awaitInstances,
    awaitSynchronousStandbys,
    unappliedEdit,
  },
  stopping: { stopInstances },
  releasing: { release },
  upkeep: {
    volumes,
    foundation,
    certificates,
    workloads,
    settingsTrial,
    patroniConfig,
    defaultRole,
    budgets,
    podMetadata,
  },
  routing: { formerPrimaries, serviceObjects },
  reporting: { report },
};

/** What is left of them until a cluster is admitted. */
const beforeAdmission: Partial<Record<StepName, Rules>> = {
  upkeep: { admit },
  routing: { formerPrimaries },
  stopping: rules.stopping,
  releasing: rules.releasing,
  reporting: rules.reporting,
};

export function verdicts(step: StepName, situation: Situation): Decision[] {
  const { observation } = situation;
  const applicable = (isAdmitted(observation) ? rules[step] : beforeAdmission[step]) ?? {};
  return Object.entries(applicable).flatMap(([rule, apply]) =>
    [apply(observation, situation) ?? []].flat().map((verdict) => ({ ...verdict, rule })),
  );
}

export function holds(fact: Fact, situation: Situation): boolean {
  return facts[fact](situation);
}
