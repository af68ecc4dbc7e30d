import type { Instance, Observation } from '../../observe/postgres/observation.ts';
import type { Phase } from '../cluster/chart-types.ts';
import { isAdmitted } from './admission/admission.ts';
import { isUp, primaryOf } from './members/health.ts';
import { runningOperation } from './operations/run-status.ts';
import { isSeedDue } from './restoring/from-source.ts';
import { type Change, nextChange } from './updating/changes.ts';
import { disturbance } from './updating/one-at-a-time.ts';

/** The instance whose new volume is being filled, or whose old one has yet to go. */
export function beingRebuilt(observation: Observation): Instance | undefined {
  const all = observation.instances.filter(({ volume }) => volume?.rebuilding && !volume.terminating);
  return all.find((instance) => !isUp(observation, instance)) ?? all[0];
}

/** A rebuild can take hours. It gives way to what takes nothing more down, and to its own undoing. */
function interrupts(observation: Observation, { kind, instance, careful }: Change, rebuilt: Instance): boolean {
  if (instance === rebuilt && (kind === 'rebuild' || kind === 'remove')) return true;
  return !careful && (kind !== 'rebuild' || isUp(observation, rebuilt));
}

/** Which job the chart should be in, if any. */
export function phaseOf(observation: Observation): Phase | undefined {
  if (observation.pause) return observation.pause.mode;
  if (!isAdmitted(observation)) return undefined;
  return restorePhase(observation) ?? changePhase(observation);
}

function restorePhase(observation: Observation): Phase | undefined {
  const { restore } = observation.cluster.status;
  if (restore) return restore.stage;
  if (runningOperation(observation)?.spec.type === 'Restore') return 'beginRestore';
  return isSeedDue(observation) ? 'seed' : undefined;
}

function changePhase(observation: Observation): Phase | undefined {
  const { switchover } = observation.cluster.status;
  // After a hibernation, no replica starts until the gate has been opened again.
  const hasStarted = observation.store.gate.open;
  if (switchover && (hasStarted || !switchover.from)) return 'switchover';
  const [change, rebuilt, primary] = [nextChange(observation), beingRebuilt(observation), primaryOf(observation)];
  if (rebuilt && primary && hasStarted && !(change && interrupts(observation, change, rebuilt))) return 'rebuild';
  if (!change) return undefined;
  if (disturbance(observation, change)) return 'awaitMembers';
  const phases: Record<typeof change.kind, Phase> = {
    failover: 'beginSwitchover',
    switchover: 'beginSwitchover',
    remove: 'scaleDown',
    rebuild: 'beginRebuild',
    restart: change.instance === primary ? 'restartPrimary' : 'restartReplica',
    restartPostgres: 'restartPrimary',
  };
  return phases[change.kind];
}
