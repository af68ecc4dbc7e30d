import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { StopInstance } from '../../../actors/common/stop-instance.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { FinishArchiving } from '../../../actors/postgres/backups/finish-archiving.ts';
import { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import { NameStandbys } from '../../../actors/postgres/patroni/name-standbys.ts';
import { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { BeginChecks } from '../../../actors/postgres/upgrading/begin-checks.ts';
import { ConfirmCutOver } from '../../../actors/postgres/upgrading/confirm-cut-over.ts';
import { CopyPrograms } from '../../../actors/postgres/upgrading/copy-programs.ts';
import { FollowUp } from '../../../actors/postgres/upgrading/follow-up.ts';
import { HandOverStore } from '../../../actors/postgres/upgrading/hand-over-store.ts';
import { StopWrites } from '../../../actors/postgres/upgrading/stop-writes.ts';
import { UpgradeCopy } from '../../../actors/postgres/upgrading/upgrade-copy.ts';
import { isCuttingOver, type UpgradeStatus } from '../../../api/postgres/upgrade-status.ts';
import { memoize } from '../../../lib/memoize.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { allow, defineStep, type Step } from '../../cluster/define-step.ts';
import { defineGuard, type Guard } from '../../cluster/guard.ts';
import type { StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';
import { withoutWaits } from '../../common/decisions.ts';
import { STALLED_AFTER_MS } from '../../common/diagnosis/problems.ts';
import { runningOperation } from '../../common/operations/run-status.ts';
import { isAdmitted } from '../admission/admission.ts';
import { finishArchiving } from '../backups/backlog.ts';
import { primaryOf } from '../members/health.ts';
import { wakeWithoutLastPrimary } from '../pausing/waking.ts';
import { repairs, repairsWithoutWaits } from '../repairing/chart.ts';
import type { Context } from '../types.ts';
import { dueChange, isSwitchoverUnderWay } from '../updating/due-change.ts';
import { beginUpgrade, checkCopy, isAbandoned, isRecheckDue, mayBeginUpgrade } from './checking.ts';
import { replacePods, startNewVersion, stopWrites, upgradeCopy } from './cut-over.ts';
import { endUpgrade, followUp } from './finishing.ts';
import { beginRevert, handStoreBack, startOldVersion, stopNewVersion } from './going-back.ts';

/** A copy that waits is the business of no step. `recording` comes before status has any stage. */
type Stage = Exclude<UpgradeStatus['stage'], 'waiting'> | 'recording';

/** While the cluster serves, an upgrade gives way to every other change, and to a failover. */
function stageWhileServing(observation: Observation): Stage | undefined {
  const { cluster, store } = observation;
  const { upgrade } = cluster.status;
  if (isSwitchoverUnderWay(observation) || dueChange(observation).kind) return undefined;
  if (upgrade?.stage === 'finishing') return primaryOf(observation) || !store.gate.open ? 'finishing' : undefined;
  if (upgrade && isAbandoned(upgrade, observation)) return 'checking';
  if (!primaryOf(observation)) return undefined;
  if (!upgrade) return mayBeginUpgrade(observation) ? 'recording' : undefined;
  return upgrade.stage === 'checking' || isRecheckDue(upgrade, observation) ? 'checking' : undefined;
}

const stageOf = memoize((observation: Observation): Stage | undefined => {
  const { status } = observation.cluster;
  if (!isAdmitted(observation)) return undefined;
  if (isCuttingOver(status) || status.upgrade?.stage === 'ending') return status.upgrade?.stage as Stage;
  const isReverted = runningOperation(observation)?.spec.type === 'RevertUpgrade' && status.beforeUpgrade;
  return isReverted ? 'recording' : stageWhileServing(observation);
});

const deadline = { afterMs: STALLED_AFTER_MS };
const replacingPods = allow({ replacePods }, EnsureResource, RestartInstance, SetGate, StopInstance);

/** Each is a step, with the phrase for what leads to it and the stages that may follow it. */
const stages: Record<Stage, Omit<Step, 'region'> & { begins: string; next: Stage[] }> = {
  recording: {
    name: 'recordingUpgrade',
    begins: 'version was raised, or a revert is asked for',
    description: 'Records the upgrade or its revert in status, with what will not carry over.',
    deadline,
    rules: [allow({ beginRevert }, WriteStatus), allow({ beginUpgrade }, BeginChecks)],
    next: ['checking', 'undoing'],
  },
  checking: {
    name: 'checkingCopy',
    begins: 'a copy is to be checked',
    description: 'Copies the data onto a new volume, and checks it against the new version while the cluster serves.',
    rules: [
      ...repairsWithoutWaits,
      allow(
        { checkCopy },
        BeginChecks,
        EnsureResource,
        RemoveResource,
        CopyPrograms,
        UpgradeCopy,
        ConfirmCutOver,
        WriteStatus,
      ),
    ],
    next: ['stopping', 'ending', 'recording'],
  },
  stopping: {
    name: 'stoppingWrites',
    begins: 'the checks have passed, in a window',
    description: "Turns failover off, holds the poolers' clients, and shuts the primary down.",
    deadline: { afterMs: MINUTE },
    rules: [allow({ stopWrites }, StopWrites, HandOverStore, WriteStatus)],
    next: ['upgrading', 'returning'],
  },
  upgrading: {
    name: 'upgradingCopy',
    begins: 'the primary has stopped',
    description: 'Runs pg_upgrade on the copy, and meanwhile gives the first instance a pod on that volume.',
    rules: [replacingPods, allow({ upgradeCopy }, UpgradeCopy, WriteStatus)],
    next: ['starting', 'undoing'],
  },
  starting: {
    name: 'startingNewVersion',
    begins: 'the copy is upgraded',
    description: 'Waits for the first instance to be promoted. Until then, a failure goes back by itself.',
    deadline: { afterMs: 2 * MINUTE },
    rules: [replacingPods, allow({ startNewVersion }, EnsureResource, RemoveResource, WriteStatus)],
    next: ['finishing', 'undoing'],
  },
  finishing: {
    name: 'followingUp',
    begins: 'the new version may have taken a write',
    description: 'Clones the replicas, gathers statistics, and updates the extensions.',
    rules: [...repairs, allow({ followUp }, FollowUp, RemoveResource, WriteStatus)],
    next: ['recording'],
  },
  undoing: {
    name: 'stoppingNewVersion',
    begins: 'it has failed, or is reverted',
    description: 'Stops whatever runs on the new volumes.',
    deadline,
    rules: [
      allow({ finishArchiving }, FinishArchiving),
      allow({ stopNewVersion }, EnsureResource, RemoveResource, SetGate, StopInstance, WriteStatus),
    ],
    next: ['returning', 'finishing'],
  },
  returning: {
    name: 'startingOldVersion',
    begins: 'nothing runs on the new version',
    description: "Puts Patroni's records back, and starts the old volumes.",
    deadline,
    rules: [
      allow({ handStoreBack }, HandOverStore, WriteStatus),
      ...repairsWithoutWaits,
      allow({ wakeWithoutLastPrimary: withoutWaits(wakeWithoutLastPrimary) }, SetGate, NameStandbys),
      allow({ startOldVersion }, WriteStatus),
    ],
    next: ['ending'],
  },
  ending: {
    name: 'endingUpgrade',
    begins: 'the old version stays or is back',
    description: 'Removes the copy, and notes why the cluster is still on the old version.',
    deadline,
    rules: [allow({ endUpgrade }, RemoveResource, WriteStatus)],
    next: ['recording'],
  },
};

function arrowTo(stage: Stage): { guard: Guard; target: string } {
  const { begins, name } = stages[stage];
  return { guard: defineGuard(begins, ({ observation }: Context) => stageOf(observation) === stage), target: name };
}

export const upgradeHasWork = defineGuard(
  'a major upgrade has work to do',
  ({ observation }: Context) => !!stageOf(observation),
);

export const upgradeChart: StateConfig = {
  initial: 'choosing',
  states: {
    choosing: { always: (Object.keys(stages) as Stage[]).map(arrowTo) },
    ...Object.fromEntries(
      Object.values(stages).map((stage) => [
        stage.name,
        stepState(defineStep({ ...stage, region: 'lifecycle' }), { always: stage.next.map(arrowTo) }),
      ]),
    ),
  },
};
