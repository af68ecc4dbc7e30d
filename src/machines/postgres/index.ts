import type { Decision, Situation, StepName } from '../cluster/chart-types.ts';
import { awaitAccess, keepAccess } from './access/roles.ts';
import { admit, isAdmitted, templateRefusal } from './admission/admission.ts';
import {
  awaitFirstSurvey,
  forgetRepositories,
  notePromotion,
  remotes,
  standbyLag,
  surveys,
} from './backups/archiving.ts';
import { backupQueue, backupsHeld, baselines } from './backups/backups.ts';
import { pruneRuns, schedules } from './backups/schedules.ts';
import { awaitStandby } from './backups/standby.ts';
import { awaitCertificate, givenCertificate } from './certificates/certificates.ts';
import { probes } from './checking/probes.ts';
import { renewLostSlots, slotProblems } from './checking/slots.ts';
import { awaitSettings, confirmSettings, reloadStragglers } from './configuration/loaded-settings.ts';
import { abandonPurge, purge } from './deleting/purging.ts';
import { release, stopInstances } from './deleting/teardown.ts';
import { admitDrill, drillsHeld, runDrill } from './drills/drills.ts';
import { followWorkloads, keepFiles, keepVirtualIPs, reportContainers, restartStopped } from './hosts/containers.ts';
import { awaitVoters, keepEtcd } from './hosts/etcd.ts';
import { admitHosts, claimHosts, dismissHosts, reportFaults, reportHosts } from './hosts/membership.ts';
import { abandonHosts, vacateHosts } from './hosts/vacating.ts';
import { awaitInstances, awaitSynchronousStandbys, nobodyMayLead } from './members/diagnosis.ts';
import { awaitMonitoring, keepLogTable, keepMonitoring } from './monitoring/monitoring.ts';
import { operations } from './operations/operations.ts';
import { setFailover, stopPrimary, stopReplicas } from './pausing/pausing.ts';
import { awaitPoolers, poolerLookup, stopPoolers } from './poolers/poolers.ts';
import { awaitClone, beginRebuild, moveToNewVolume, retireOldVolumes } from './rebuilding/rebuilding.ts';
import { coldStart } from './repairing/first-start.ts';
import { recoverRecord } from './repairing/lost-records.ts';
import { releaseDeletedClaims, removeUnborn, renewTokens, repairBroken, undoRebuild } from './repairing/repairs.ts';
import { upkeepRules } from './resources/steps.ts';
import { seed } from './restoring/from-source.ts';
import { beginRestore, endRestore, fillVolume, finishRestore, stopMembers } from './restoring/restoring.ts';
import { startRestored, swapVolumes } from './restoring/swapping.ts';
import { formerPrimaries, serviceObjects, servicesAsTheyWere } from './routing/routing.ts';
import { commandsOf, type Rule } from './rule.ts';
import { report } from './status/report.ts';
import {
  abandonSwitchover,
  awaitNewPrimary,
  beginSwitchover,
  endSwitchover,
  prepareCandidate,
  requestSwitchover,
} from './switchover/switchover.ts';
import { awaitFileSystem, awaitMembers, obstacles, removeNext, restartNext } from './updating/updating.ts';

type Rules = Record<string, Rule>;

const recovery: Rules = {
  renewTokens,
  templateRefusal,
  removeUnborn,
  undoRebuild,
  repairBroken,
  releaseDeletedClaims,
  coldStart,
  recoverRecord,
  nobodyMayLead,
};

/** A restore goes on whatever the members are waiting for. */
const repairs: Rules = {
  renewTokens,
  repairBroken: commandsOf(repairBroken),
  coldStart: commandsOf(coldStart),
  recoverRecord: commandsOf(recoverRecord),
};

/** Each step's rules, in order of priority. */
const rules: Record<StepName, Rules> = {
  tending: {
    ...recovery,
    obstacles,
    awaitInstances,
    awaitStandby,
    awaitSynchronousStandbys,
    awaitSettings,
    awaitAccess,
    awaitFirstSurvey,
    awaitPoolers,
    slotProblems,
    awaitMonitoring,
    awaitFileSystem,
    awaitCertificate,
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
  seeding: { renewTokens, seed },
  beginningRestore: { beginRestore },
  fillingVolume: { ...repairs, fillVolume },
  stoppingMembers: { stopMembers },
  finishingRestore: { finishRestore },
  swappingVolumes: { swapVolumes },
  startingRestored: { ...repairs, startRestored },
  endingRestore: { endRestore },
  settingFailover: { setFailover },
  stoppingReplicas: { stopPoolers, stopReplicas },
  stoppingPrimary: { stopReplicas, stopPrimary },
  stopping: { stopInstances },
  purging: { purge },
  abandoningPurge: { abandonPurge },
  vacating: { vacateHosts },
  abandoningHosts: { abandonHosts },
  releasing: { release },
  upkeep: upkeepRules,
  hosting: {
    admitHosts,
    claimHosts,
    keepFiles,
    restartStopped,
    followWorkloads,
    keepEtcd,
    keepVirtualIPs,
    dismissHosts,
    reportFaults,
    reportContainers,
    reportHosts,
    awaitVoters,
  },
  hostingAsItIs: { followWorkloads, reportFaults },
  routing: { formerPrimaries, serviceObjects },
  routingWhilePaused: { formerPrimaries, servicesAsTheyWere },
  checking: { confirmSettings, reloadStragglers, renewLostSlots, probes },
  operations: { operations },
  access: { givenCertificate, keepAccess, poolerLookup, keepMonitoring, keepLogTable },
  archiving: { remotes, notePromotion, forgetRepositories, surveys, standbyLag },
  archivingWhilePaused: { surveys, standbyLag },
  scheduling: { schedules, baselines, pruneRuns, backupQueue },
  backingUp: { schedules, baselines, pruneRuns, backupQueue },
  backupsWhilePaused: { backupsHeld },
  awaitingDrill: { admitDrill },
  drilling: { runDrill },
  drillsWhilePaused: { drillsHeld },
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
  access: {},
  archiving: {},
  archivingWhilePaused: {},
  scheduling: {},
  backingUp: {},
  awaitingDrill: {},
  drilling: {},
};

export function verdicts(step: StepName, situation: Situation): Decision[] {
  const { observation } = situation;
  const applicable = (isAdmitted(observation) ? undefined : beforeAdmission[step]) ?? rules[step];
  return Object.entries(applicable).flatMap(([rule, apply]) =>
    [apply(observation, situation) ?? []].flat().map((verdict) => ({ ...verdict, rule })),
  );
}
