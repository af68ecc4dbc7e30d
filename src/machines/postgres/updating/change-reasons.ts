import { isStandby } from '../../../api/postgres/cluster.ts';
import { STANDBY_FLOORS } from '../../../api/postgres/parameters.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { diagnosisOf } from '../../common/diagnosis/diagnoses.ts';
import { type ChangeReason, type ChangeRefusal, isPromotable } from '../../common/members.ts';
import { askedFor } from '../../common/operations/run-status.ts';
import { storageClassRefusal } from '../../common/volumes/claims.ts';
import { excludesItsVolume, strandedVolume } from '../../common/volumes/placement.ts';
import { whyRemount } from '../../common/volumes/resizing.ts';
import { whyResizeCannotHelp } from '../../common/volumes/size.ts';
import { templateRefusal } from '../admission/admission.ts';
import { isBroken, isDelayed, leaderOf } from '../members/health.ts';
import { whyItCannotRejoin } from '../rebuilding/rejoin.ts';
import { isStale } from '../resources/workloads.ts';
import { sizeRefusal } from '../volumes/size.ts';
import { walVolumeRefusal, whyWALIsLost, whyWALMustMove, withWALAsVolume } from '../volumes/wal-state.ts';

const MOST_REBUILD_ATTEMPTS = 3;

/** Why it needs a new pod. */
export function whyNewPod(observation: Observation, instance: Instance): ChangeReason | undefined {
  if (!instance.pod || instance.pod.terminating || instance.fenced || templateRefusal(observation)) return undefined;
  const stale = isStale(observation, instance) ? { why: 'its pod template has changed', urgent: false } : undefined;
  const remount = [instance, ...(instance.walVolume ? [withWALAsVolume(observation, instance)] : [])]
    .map((each) => whyRemount(observation, each, isBroken(observation, instance)))
    .find(Boolean);
  return askedFor(observation, instance.pod.object.metadata.uid) ?? (remount?.urgent ? remount : (stale ?? remount));
}

export function isLowered(name: string, { from, to }: { from: string; to: string }): boolean {
  return STANDBY_FLOORS.includes(name) && Number(to) < Number(from);
}

function pendingOn(instance?: Instance): { all: string[]; lowered: string[] } {
  const changes = Object.entries(instance?.pod?.terminating ? {} : (instance?.pod?.member?.pendingRestart ?? {}));
  const lowered = changes.filter((entry) => isLowered(...entry));
  return { all: changes.map(([name]) => name), lowered: lowered.map(([name]) => name) };
}

/** No standby can take a lower limit before its primary has, so a switchover would not help. */
export function lowersALimit(instance: Instance): boolean {
  return pendingOn(instance).lowered.length > 0;
}

/** Why PostgreSQL must restart, as PostgreSQL itself says. */
export function whyPostgresRestart(observation: Observation, instance: Instance): ChangeReason | undefined {
  if (instance.fenced) return undefined;
  const leader = leaderOf(observation);
  const { all, lowered } = pendingOn(instance);
  // A delayed replica would come back with the higher limit, which does no harm, and so restart for ever.
  const mayLower = instance === leader || (!!leader && !lowersALimit(leader) && !isDelayed(instance));
  // A standby cluster keeps the limits of what it follows.
  const due = all.filter((name) => (mayLower && !isStandby(observation.cluster)) || !lowered.includes(name));
  return due.length > 0 ? { why: `${due.sort().join(', ')} can only change at a restart`, urgent: false } : undefined;
}

function damageOf(observation: Observation, instance: Instance): string | undefined {
  const { volume, workload } = instance;
  if (!volume) return workload && !instance.pod?.reachable ? 'its volume is gone' : undefined;
  if (volume.terminating || volume.lost) return 'its volume was deleted';
  if (whyWALIsLost(instance)) return whyWALIsLost(instance);
  // What is wrong with its pod says nothing of a volume that the pod has yet to move to.
  if (instance.pod?.volume !== volume.name) return undefined;
  return (
    strandedVolume(observation, instance, !isStale(observation, instance)) ?? whyItCannotRejoin(observation, instance)
  );
}

/** Why it needs a new volume. */
export function whyRebuild(observation: Observation, instance: Instance): ChangeReason | undefined {
  const { wanted, volume } = instance;
  if (!wanted || instance.fenced || templateRefusal(observation)) return undefined;
  const [damage, asked] = [damageOf(observation, instance), askedFor(observation, volume?.object.metadata.uid)];
  if (damage) return { why: damage, urgent: true, damaged: true };
  const isLoneAndMisplaced =
    observation.cluster.spec.instances === 1 &&
    isPromotable(instance) &&
    isStale(observation, instance) &&
    excludesItsVolume(observation, instance);
  const mismatch =
    (volume?.bound && whyResizeCannotHelp(instance, volume)) ||
    whyWALMustMove(observation, instance) ||
    (isLoneAndMisplaced && 'its template rules out the node that its volume is on');
  return asked ?? (mismatch ? { why: mismatch, urgent: false } : undefined);
}

/** Why a new volume for it would be of no use. */
export function rebuildRefusal(observation: Observation, instance: Instance): ChangeRefusal | undefined {
  const { name, volume } = instance;
  const damage =
    volume?.rebuilding && volume.rebuildAttempt >= MOST_REBUILD_ATTEMPTS && damageOf(observation, instance);
  if (damage && !askedFor(observation, volume.object.metadata.uid)) {
    const said = diagnosisOf(observation, instance).logged;
    const why = `Cloning ${name} has failed ${volume.rebuildAttempt} times, and is given up: ${damage}${said ? ` (${said})` : ''}`;
    return { cause: 'RebuildFailed', reason: `${why}. Mend that, and try again with a Rebuild operation` };
  }
  const forWAL = whyWALMustMove(observation, instance) ? walVolumeRefusal(observation, instance) : undefined;
  return storageClassRefusal(observation, instance) ?? forWAL ?? sizeRefusal(observation, instance);
}
