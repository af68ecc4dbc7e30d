import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { RemoveVolume } from '../../../actors/postgres/members/remove-volume.ts';
import { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import { StopPatroni } from '../../../actors/postgres/members/stop-patroni.ts';
import { NameStandbys } from '../../../actors/postgres/patroni/name-standbys.ts';
import { RecoverRecord } from '../../../actors/postgres/patroni/recover-record.ts';
import { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { defineGuard, opposite } from '../../cluster/guard.ts';
import type { StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';
import { withoutWaits } from '../../common/decisions.ts';
import { awaitAccess } from '../access/roles.ts';
import { awaitSecretCopies } from '../access/secret-copies.ts';
import { templateRefusal } from '../admission/admission.ts';
import { specIsAdmitted } from '../admission/guards.ts';
import { awaitFirstSurvey } from '../backups/archiving.ts';
import { awaitStandby } from '../backups/standby.ts';
import { awaitCertificate } from '../certificates/certificates.ts';
import { slotProblems } from '../checking/slots.ts';
import { awaitSettings } from '../configuration/loaded-settings.ts';
import { keepFence } from '../fencing/fencing.ts';
import { awaitInstances, awaitSynchronousStandbys, noSafeStandby } from '../members/diagnosis.ts';
import { refusedWrites } from '../members/writes.ts';
import { awaitMonitoring } from '../monitoring/monitoring.ts';
import { wakeWithoutLastPrimary } from '../pausing/waking.ts';
import { awaitPoolers } from '../poolers/poolers.ts';
import { divergedReplicas } from '../rebuilding/divergence.ts';
import { retireReplacedVolumes } from '../rebuilding/rebuilding.ts';
import type { Context } from '../types.ts';
import { awaitFileSystem, refusedChanges } from '../updating/updating.ts';
import { retireOtherVersions } from '../upgrading/set-aside.ts';
import { startInOrder } from './first-start.ts';
import { recoverRecord } from './lost-records.ts';
import { releaseDeletedClaims, removeEmptyInstances, renewTokens, repairBroken, undoRebuild } from './repairs.ts';

/** They need no primary, so every step that waits for members has them. */
export const repairs = [
  allow({ keepFence }, SetGate, StopPatroni),
  allow({ renewTokens }, RestartInstance),
  allow({ templateRefusal }),
  allow({ removeEmptyInstances, undoRebuild }, RemoveResource),
  allow({ repairBroken }, EnsureResource, RestartInstance),
  allow({ releaseDeletedClaims }, RemoveResource),
  allow({ wakeWithoutLastPrimary }, SetGate, NameStandbys),
  allow({ startInOrder }, SetGate),
  allow({ recoverRecord }, RecoverRecord),
  allow({ noSafeStandby }),
];

/** For a job that goes on whatever the members are waiting for. */
export const repairsWithoutWaits = [
  allow({ keepFence }, SetGate, StopPatroni),
  allow({ renewTokens }, RestartInstance),
  allow({ repairBroken: withoutWaits(repairBroken) }, EnsureResource, RestartInstance),
  allow({ startInOrder: withoutWaits(startInOrder) }, SetGate),
  allow({ recoverRecord: withoutWaits(recoverRecord) }, RecoverRecord),
];

export const repairing = defineStep({
  name: 'repairing',
  region: 'lifecycle',
  description: 'Repairs members that are down, and waits until all of the spec is in force.',
  requires: specIsAdmitted,
  rules: [
    ...repairs,
    allow({ retireReplacedVolumes }, RemoveVolume),
    allow({ retireOtherVersions }, RemoveVolume, WriteStatus),
    allow({
      refusedWrites,
      divergedReplicas,
      refusedChanges,
      awaitInstances,
      awaitStandby,
      awaitSynchronousStandbys,
      awaitSettings,
      awaitAccess,
      awaitSecretCopies,
      awaitFirstSurvey,
      awaitPoolers,
      slotProblems,
      awaitMonitoring,
      awaitFileSystem,
      awaitCertificate,
    }),
  ],
});

const firstStart = defineStep({
  name: 'firstStart',
  region: 'lifecycle',
  description: 'Reads every volume, and starts the one that is furthest ahead, or makes a new database.',
  requires: specIsAdmitted,
  rules: [...repairs, allow({ refusedChanges, awaitInstances })],
});

const gateIsOpen = defineGuard('the first member leads', ({ observation }: Context) => !!observation.store.gate.open);

export const creatingChart: StateConfig = {
  initial: firstStart.name,
  states: {
    [firstStart.name]: stepState(firstStart, { always: { guard: gateIsOpen, target: 'startingReplicas' } }),
    startingReplicas: stepState(repairing, {
      always: { guard: opposite(gateIsOpen, 'the gate is shut again'), target: firstStart.name },
    }),
  },
};
