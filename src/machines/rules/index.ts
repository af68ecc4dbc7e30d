import type { Decision, Situation, StepName } from '../chart-types.ts';
import { admit, isAdmitted, templateRefusal } from './admission.ts';
import { awaitSettings, confirmSettings, probes, reloadStragglers, renewLostSlots, slotProblems } from './checks.ts';
import { coldStart } from './cold-start.ts';
import { awaitInstances, awaitSynchronousStandbys, nobodyMayLead } from './diagnosis.ts';
import { operations } from './operations.ts';
import { setFailover, stopPrimary, stopReplicas } from './pausing.ts';
import { awaitClone, beginRebuild, moveToNewVolume, retireOldVolumes } from './rebuilding.ts';
import { releaseDeletedClaims, removeUnborn, renewTokens, repairBroken, undoRebuild } from './recovery.ts';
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
import { awaitFileSystem, awaitMembers, obstacles, removeNext, restartNext } from './updating.ts';
import { upkeepRules } from './upkeep.ts';

type Rules = Record<string, Rule>;

const recovery: Rules = {
  renewTokens,
  templateRefusal,
  removeUnborn,
  undoRebuild,
  repairBroken,
  releaseDeletedClaims,
  coldStart,
  nobodyMayLead,
};

/** Each step's rules, in order of priority. */
const rules: Record<StepName, Rules> = {
  tending: {
    ...recovery,
    obstacles,
    awaitInstances,
    awaitSynchronousStandbys,
    awaitSettings,
    slotProblems,
    awaitFileSystem,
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
  movingToNewVolume: { repairBroken, moveToNewVolume },
  cloning: { repairBroken, moveToNewVolume, awaitClone },
  retiringOldVolume: { repairBroken, moveToNewVolume, awaitClone, retireOldVolumes },
  settingFailover: { setFailover },
  stoppingReplicas: { stopReplicas },
  stoppingPrimary: { stopReplicas, stopPrimary },
  stopping: { stopInstances },
  releasing: { release },
  upkeep: upkeepRules,
  routing: { formerPrimaries, serviceObjects },
  routingWhilePaused: { formerPrimaries, servicesAsTheyWere },
  checking: { confirmSettings, reloadStragglers, renewLostSlots, probes },
  operations: { operations },
  reporting: { report },
};

/** Until a cluster is admitted, these steps have other rules, or none. The rest do not depend on the spec. */
const beforeAdmission: Partial<Record<StepName, Rules>> = {
  upkeep: { setFailover, admit },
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
