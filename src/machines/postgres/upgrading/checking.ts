import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { BeginChecks } from '../../../actors/postgres/upgrading/begin-checks.ts';
import type { ConfirmCutOver } from '../../../actors/postgres/upgrading/confirm-cut-over.ts';
import type { CopyPrograms } from '../../../actors/postgres/upgrading/copy-programs.ts';
import type { UpgradeCopy } from '../../../actors/postgres/upgrading/upgrade-copy.ts';
import { generationOf } from '../../../api/common/child-names.ts';
import { isRunning } from '../../../api/common/run.ts';
import type { TaskState } from '../../../api/postgres/contract/tasks.ts';
import { names } from '../../../api/postgres/names.ts';
import type { UpgradeStatus } from '../../../api/postgres/upgrade-status.ts';
import { versionInForce } from '../../../api/postgres/versions.ts';
import { userSettings } from '../../../builders/postgres/configuration/parameters.ts';
import { canonical, digest } from '../../../lib/digest.ts';
import { MINUTE, SECOND, timestamp } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent } from '../../common/decisions.ts';
import { instanceNamed, isPromotable } from '../../common/members.ts';
import { lastResultOf, pollEvery, pollTask } from '../../common/polling.ts';
import { templateRefusal } from '../admission/admission.ts';
import { awaitLeftovers } from '../backups/backlog.ts';
import { awaitSettings } from '../configuration/loaded-settings.ts';
import { awaitSynchronousStandbys, explain } from '../members/diagnosis.ts';
import { primaryOf } from '../members/health.ts';
import { nextGeneration, scratchClaim, scratchFailure, scratchPodOf } from '../tasks/scratch.ts';
import { lastTaskState } from '../tasks/task-state.ts';
import type { Context, Rule } from '../types.ts';
import { isHealthy } from '../updating/one-at-a-time.ts';
import { ensureBothVersions } from './copy.ts';
import { duringUpgrade, enterStage, pollOf } from './stages.ts';
import { isInWindow, wantedUpgrade } from './target.ts';

// The part of an upgrade in which the cluster serves.

const WATCH_EVERY_MS = 10 * SECOND;
const FINDINGS_HOLD_MS = 10 * MINUTE;

function taskOf({ cluster: { spec }, store }: Observation, id: string): string {
  return digest([id, userSettings(spec, store.accepted), store.accepted, spec.replication.slots, spec.port]);
}

export function mayBeginUpgrade(observation: Observation): boolean {
  const { dataID, restore } = observation.cluster.status;
  return !!dataID && !restore && !!wantedUpgrade(observation) && !templateRefusal(observation);
}

export const beginUpgrade: Rule<BeginChecks> = (observation) => {
  const { cluster, instances, resource } = observation;
  const [to, primary, { systemID, dataID }] = [wantedUpgrade(observation), primaryOf(observation), cluster.status];
  if (!to || !primary || !systemID || cluster.status.upgrade) return undefined;
  // A replica's pod can be replaced while the primary still archives its last WAL.
  const { name: instance } =
    instances.find((each) => each !== primary && each.wanted && isPromotable(each) && isHealthy(observation, each)) ??
    primary;
  const generation = nextGeneration(observation);
  const id = digest([cluster.uid, resource.metadata.generation, dataID, generation]);
  const from = { ...versionInForce(cluster), systemID };
  const task = taskOf(observation, id);
  const upgrade: UpgradeStatus = { id, stage: 'checking', from, to, dataID, instance, generation, task, round: 1 };
  const reason = `Upgrading from PostgreSQL ${from.version} to ${to.version}, on a new volume for ${instance}`;
  const events = normalEvent('Upgrade', reason);
  return { reason, command: { type: 'BeginChecks', subject: id, primary: primary.name, upgrade, events } };
};

/** The copy is no longer what is wanted, or its volume could no longer become the instance's newest. */
export function isAbandoned(upgrade: UpgradeStatus, observation: Observation): boolean {
  const { cluster, instances } = observation;
  return (
    canonical(wantedUpgrade(observation)) !== canonical(upgrade.to) ||
    cluster.status.dataID !== upgrade.dataID ||
    !instanceNamed(observation, upgrade.instance)?.wanted ||
    instances.some(({ volume }) => volume && generationOf(volume.name) >= upgrade.generation)
  );
}

/** The copy that waits must be checked again, since the cut-over is due or something has changed. */
export function isRecheckDue(upgrade: UpgradeStatus, observation: Observation): boolean {
  const isLost =
    !scratchPodOf(observation, 'upgrade')?.reachable ||
    ['absent', 'failed'].includes(lastResultOf(observation, pollOf(upgrade))?.task?.phase ?? '');
  const isDue = !upgrade.obstacles?.length && isInWindow(observation);
  return isLost || isDue || upgrade.task !== taskOf(observation, upgrade.id);
}

function withFindings(upgrade: UpgradeStatus, { result = {} }: TaskState): UpgradeStatus {
  const { systemID, obstacles = [], warnings = [] } = result;
  return { ...upgrade, systemID, obstacles, warnings: [...new Set([...(upgrade.warnings ?? []), ...warnings])] };
}

/** What must pass before writes are stopped. */
function awaitCalm(context: Context): Decision | undefined {
  const { observation } = context;
  const { instances, operations, backups, cluster } = observation;
  const [operation, backup] = [operations[0], backups.find(isRunning)];
  if (operation) return { reason: `Waiting for the operation ${operation.metadata.name}`, isLengthy: true };
  if (backup)
    return { reason: `Waiting for the backup ${backup.metadata.name}: ${backup.status?.message}`, isLengthy: true };
  const behind = cluster.status.repositories?.find(({ backlog, problem }) => backlog && !problem);
  if (behind)
    return { reason: `Waiting for ${behind.backlog?.segments} segments to reach ${behind.name}`, isLengthy: true };
  const down = instances.filter((instance) => !isHealthy(observation, instance) || instance.volume?.rebuilding);
  return (
    explain(observation, down) ??
    awaitSettings(observation) ??
    [awaitSynchronousStandbys(observation, context) ?? []].flat()[0] ??
    instances.map((instance) => awaitLeftovers(observation, instance)).find(Boolean)
  );
}

function checkAgain(last: UpgradeStatus, primary?: string): Decision<BeginChecks | WriteStatus> {
  const round = (last.round ?? 0) + 1;
  const upgrade = { ...last, stage: 'checking', round, obstacles: undefined, heldUpSince: undefined } as const;
  const reason = 'Checking again';
  if (!primary) return enterStage(upgrade, 'checking', reason);
  return { reason, command: { type: 'BeginChecks', subject: last.id, primary, upgrade } };
}

function conclude(
  checked: UpgradeStatus,
  context: Context,
  primary: string,
): Decision<BeginChecks | ConfirmCutOver | WriteStatus> {
  const [{ now }, { heldUpSince, isRechecked }] = [context.observation, checked];
  if (checked.obstacles?.length) return enterStage(checked, 'waiting', 'The checks have failed');
  if (!isInWindow(context.observation)) return enterStage(checked, 'waiting', 'The checks have passed');
  const wait = awaitCalm(context);
  if (wait)
    return heldUpSince ? wait : enterStage({ ...checked, heldUpSince: timestamp(now) }, 'checking', wait.reason);
  // Only once, or long checks and frequent backups could take turns for ever.
  if (heldUpSince && !isRechecked && now - Date.parse(heldUpSince) > FINDINGS_HOLD_MS)
    return checkAgain({ ...checked, isRechecked: true }, primary);
  const reason = `Beginning the cut-over to PostgreSQL ${checked.to.version}`;
  const [upgrade, events] = [{ ...checked, stage: 'stopping' } as const, normalEvent('CutOver', reason)];
  return { reason, command: { type: 'ConfirmCutOver', subject: checked.id, primary, upgrade, events } };
}

export const checkCopy = duringUpgrade<
  BeginChecks | ConfirmCutOver | CopyPrograms | EnsureResource | RemoveResource | UpgradeCopy | WriteStatus
>((upgrade, observation, context) => {
  const { id, to, instance, generation, round = 0 } = upgrade;
  const [task, primary] = [taskOf(observation, id), primaryOf(observation)?.name];
  if (isAbandoned(upgrade, observation)) return enterStage(upgrade, 'ending', 'The copy is no longer wanted');
  if (upgrade.stage === 'waiting' || upgrade.task !== task)
    return checkAgain({ ...upgrade, task, isRechecked: undefined }, primary);
  const found = lastTaskState(observation, pollOf(upgrade));
  const failure = found.phase === 'failed' ? found.message : scratchFailure(context, 'lifecycle', 'upgrade');
  if (failure) return enterStage({ ...upgrade, failure }, 'ending', failure);
  const scratch = { purpose: 'upgrade', of: id } as const;
  const claim = scratchClaim(observation, names.volume(instance, generation), instance, scratch);
  const missing = ensureBothVersions(observation, scratch, claim, to);
  if (missing.length > 0 || !primary) return missing;
  const pod = names.scratch(observation.cluster.name, 'upgrade');
  const command = { type: 'UpgradeCopy', instance: pod, task, to, primary, order: { round } } as const;
  const what = `Preparing the upgrade to PostgreSQL ${to.version}`;
  if (found.phase !== 'holding' || found.result?.round !== round)
    return pollTask(observation, pollOf(upgrade), command, what);
  // The task may be lost while the cut-over waits.
  const again = pollEvery(observation, pollOf(upgrade), WATCH_EVERY_MS, command, what);
  return [...again, conclude(withFindings(upgrade, found), context, primary)];
});

/** The lifecycle is Running meanwhile, and other changes go on. */
export const watchWaitingCopy = duringUpgrade<UpgradeCopy | WriteStatus>((upgrade, observation) => {
  const { stage, task = '', to } = upgrade;
  if (stage !== 'waiting' || !scratchPodOf(observation, 'upgrade')?.reachable) return undefined;
  const found = lastTaskState(observation, pollOf(upgrade));
  const checked = found.phase === 'holding' ? withFindings(upgrade, found) : upgrade;
  const isNews = canonical([checked.obstacles, checked.warnings]) !== canonical([upgrade.obstacles, upgrade.warnings]);
  // The lifecycle writes the record once either of these holds.
  if (isRecheckDue(upgrade, observation) || isAbandoned(upgrade, observation)) return undefined;
  if (isNews) return enterStage(checked, 'waiting', 'Noting what the checks have found');
  const command = {
    type: 'UpgradeCopy',
    instance: names.scratch(observation.cluster.name, 'upgrade'),
    task,
    to,
  } as const;
  return pollEvery(observation, pollOf(upgrade), WATCH_EVERY_MS, command, 'Looking at the copy for the upgrade');
});
