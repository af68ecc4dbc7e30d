import { isRunning } from '../../../api/common/run.ts';
import { describeStrayTimeline } from '../../../api/postgres/backup-status.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { runRules } from '../../cluster/define-step.ts';
import { activityOf, problemsIn, type ReportedProblem } from '../../cluster/progress.ts';
import { certificateProblem } from '../../common/certificates.ts';
import { monitoringProblem } from '../../common/monitoring.ts';
import { secretCopyProblem } from '../../common/secret-copies.ts';
import { changesAwaitingWindow, describeHeldBack, pendingMaintenance } from '../../common/status/step-text.ts';
import { accessProblem, awaitAccess } from '../access/roles.ts';
import { awaitSecretCopies } from '../access/secret-copies.ts';
import { awaitFirstSurvey } from '../backups/archiving.ts';
import { protectionProblem } from '../backups/problems.ts';
import { awaitCertificate } from '../certificates/certificates.ts';
import { describeUndeclaredSlots } from '../checking/slots.ts';
import { fenceProblem } from '../fencing/fencing.ts';
import { describeImport, importProblem } from '../importing/status.ts';
import { leaderOf } from '../members/health.ts';
import { describeReadOnlyDefault } from '../members/writes.ts';
import { awaitMonitoring } from '../monitoring/monitoring.ts';
import { unappliedEdits } from '../pausing/unapplied-edits.ts';
import { awaitPoolers, describeMD5Roles, poolerProblem } from '../poolers/poolers.ts';
import { applyingSpec } from '../resources/chart.ts';
import { serviceObjects } from '../routing/routing.ts';
import { switchoverProblem } from '../switchover/switchover.ts';
import type { Context } from '../types.ts';
import { changesAhead } from '../updating/changes.ts';
import { pendingUpgrade, versionProblem } from '../upgrading/target.ts';
import { walVolumeProblem } from '../volumes/wal-volumes.ts';
import { describeUnusedSettings } from './unused-settings.ts';

const WAITS_FOR_OTHER_REGIONS = Object.keys({
  awaitAccess,
  awaitSecretCopies,
  awaitFirstSurvey,
  awaitPoolers,
  awaitMonitoring,
  awaitCertificate,
});
const LESSER_PROBLEMS = [
  versionProblem,
  fenceProblem,
  walVolumeProblem,
  protectionProblem,
  certificateProblem,
  accessProblem,
  secretCopyProblem,
  poolerProblem,
  monitoringProblem,
];

export function awaitingWindow(observation: Observation): string[] {
  return [
    ...changesAwaitingWindow(observation, changesAhead(observation)),
    ...[pendingUpgrade(observation) ?? []].flat(),
  ];
}

export function heldBack(context: Context): string[] {
  const { observation } = context;
  const repairs = [
    runRules({ ...applyingSpec, requires: undefined }, context),
    serviceObjects(observation, context) ?? [],
  ].flat();
  return [...unappliedEdits(observation), ...describeHeldBack(observation, changesAhead(observation), repairs)];
}

export function lesserProblem(context: Context): ReportedProblem | undefined {
  const { state, observation, decisions } = context;
  const unmoved = state === 'Paused' ? undefined : switchoverProblem(observation);
  const urgent = unmoved ?? importProblem(observation);
  if (urgent) return urgent;
  const [failing] = problemsIn(context, ['access', 'archiving', 'backups']);
  if (failing && WAITS_FOR_OTHER_REGIONS.includes(decisions.lifecycle?.rule ?? '')) return failing;
  const isSettled =
    state === 'Running' || (state === 'Restoring' && observation.cluster.status.import?.stage === 'following');
  return isSettled && !activityOf(context)
    ? (LESSER_PROBLEMS.map((find) => find(observation)).find(Boolean) ?? failing)
    : undefined;
}

export function describeRunning(observation: Observation): (string | undefined)[] {
  const backup = observation.backups.find(isRunning);
  return [
    `Serving ${isStandby(observation.cluster) ? 'reads, as a standby cluster, ' : ''}from ${leaderOf(observation)?.name}`,
    backup && `Backing up: ${backup.status?.message}`,
    describeImport(observation),
    isStandby(observation.cluster) ? undefined : describeReadOnlyDefault(observation),
    pendingMaintenance({ awaitingWindow }, observation),
    describeUndeclaredSlots(observation),
    describeMD5Roles(observation),
    describeUnusedSettings(observation),
    ...(observation.cluster.status.repositories ?? []).flatMap(({ name, strayTimelines = [] }) =>
      strayTimelines.map((timeline) => describeStrayTimeline(name, timeline)),
    ),
  ];
}
