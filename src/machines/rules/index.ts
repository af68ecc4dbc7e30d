import type { Decision, Situation, StepName } from '../chart-types.ts';
import { admit, isAdmitted, templateRefusal } from './admission.ts';
import { awaitSettings, confirmSettings, lostSlots, probes } from './checks.ts';
import { coldStart } from './cold-start.ts';
import { awaitInstances, awaitSynchronousStandbys, nobodyMayLead } from './diagnosis.ts';
import { operations } from './operations.ts';
import { setFailover, stopPrimary, stopReplicas } from './pausing.ts';
import { awaitClone, beginRebuild, moveToNewVolume, retireOldVolumes } from './rebuilding.ts';
import { report } from './report.ts';
import { formerPrimaries, serviceObjects, servicesAsTheyWere } from './routing.ts';
import type { Rule } from './rule.ts';
import {
  abandonSwitchover,
  awaitNewPrimary,
  beginSwitchover,
  endSwitchover,
  prepareCandidate,
  requestSwitchover,
} from './switchover.ts';
import { release, stopInstances } from './teardown.ts';
import {
  awaitFileSystem,
  awaitMembers,
  obstacles,
  removeNext,
  removeUnborn,
  repairBroken,
  restartNext,
} from './updating.ts';
import { upkeepRules } from './upkeep.ts';

type Rules = Record<string, Rule>;

const recovery: Rules = { templateRefusal, removeUnborn, repairBroken, coldStart, nobodyMayLead };

/** Each step's rules, in order of priority. */
const rules: Record<StepName, Rules> = {
  tending: {
    ...recovery,
    obstacles,
    awaitInstances,
    awaitSynchronousStandbys,
    awaitSettings,
    awaitFileSystem,
    lostSlots,
  },
  awaitingMembers: { ...recovery, awaitMembers },
  restarting: { restartNext },
  scalingDown: { removeNext },
  beginningSwitchover: { beginSwitchover },
  preparingCandidate: { prepareCandidate },
  requestingSwitchover: { prepareCandidate, requestSwitchover },
  confirmingSwitchover: { awaitNewPrimary },
  endingSwitchover: { endSwitchover },
  abandoningSwitchover: { abandonSwitchover },
  beginningRebuild: { beginRebuild },
  movingToNewVolume: { moveToNewVolume },
  cloning: { moveToNewVolume, repairBroken, awaitClone },
  retiringOldVolume: { moveToNewVolume, repairBroken, awaitClone, retireOldVolumes },
  settingFailover: { setFailover },
  stoppingReplicas: { stopReplicas },
  stoppingPrimary: { stopReplicas, stopPrimary },
  stopping: { stopInstances },
  releasing: { release },
  upkeep: upkeepRules,
  routing: { formerPrimaries, serviceObjects },
  routingWhilePaused: { formerPrimaries, servicesAsTheyWere },
  checking: { confirmSettings, probes },
  operations: { operations },
  reporting: { report },
};

/** Until a cluster is admitted, these steps have other rules, or none. The rest do not depend on the spec. */
const beforeAdmission: Partial<Record<StepName, Rules>> = {
  upkeep: { admit },
  routing: { formerPrimaries },
  routingWhilePaused: { formerPrimaries },
  tending: {},
  awaitingMembers: {},
  checking: {},
};

export function verdicts(step: StepName, situation: Situation): Decision[] {
  const { observation } = situation;
  const applicable = (isAdmitted(observation) ? undefined : beforeAdmission[step]) ?? rules[step];
  return Object.entries(applicable).flatMap(([rule, apply]) =>
    [apply(observation, situation) ?? []].flat().map((verdict) => ({ ...verdict, rule })),
  );
}
