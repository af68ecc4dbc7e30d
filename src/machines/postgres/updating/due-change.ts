import { memoize } from '../../../lib/memoize.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { isAdmitted } from '../admission/admission.ts';
import { isUp, primaryOf } from '../members/health.ts';
import { type Change, nextChange } from './changes.ts';
import { waitBeforeChange } from './one-at-a-time.ts';

// One change is under way at a time. A recorded switchover comes first, then a rebuild that has begun, then the next.

export function isSwitchoverUnderWay(observation: Observation): boolean {
  const { switchover } = observation.cluster.status;
  // After a hibernation, no replica starts until the gate has been opened again.
  return !!switchover && (!!observation.store.gate.open || !switchover.from) && isAdmitted(observation);
}

/** The instance whose new volume is being cloned onto, or whose old one has yet to go. */
export function beingRebuilt(observation: Observation): Instance | undefined {
  const all = observation.instances.filter(({ volume }) => volume?.rebuilding && !volume.terminating);
  return all.find((instance) => !isUp(observation, instance)) ?? all[0];
}

/** A rebuild can take hours. It gives way to what takes nothing more down, and to its own undoing. */
function interrupts(observation: Observation, { kind, instance, needsOthersUp }: Change, rebuilt: Instance): boolean {
  if (instance === rebuilt && (kind === 'rebuild' || kind === 'remove')) return true;
  return !needsOthersUp && (kind !== 'rebuild' || isUp(observation, rebuilt));
}

export const isRebuildUnderWay = memoize((observation: Observation): boolean => {
  const rebuilt = beingRebuilt(observation);
  if (!rebuilt || !primaryOf(observation) || !observation.store.gate.open) return false;
  if (!isAdmitted(observation) || isSwitchoverUnderWay(observation)) return false;
  const change = nextChange(observation);
  return !(change && interrupts(observation, change, rebuilt));
});

/** The change whose turn it is, and whether it must first wait for other members. */
export const dueChange = memoize((observation: Observation): Partial<Change> & { waits?: boolean } => {
  const isFree = isAdmitted(observation) && !isSwitchoverUnderWay(observation) && !isRebuildUnderWay(observation);
  const change = isFree ? nextChange(observation) : undefined;
  return change ? { ...change, waits: !!waitBeforeChange(observation, change) } : {};
});

export function mayBegin(observation: Observation, ...kinds: Change['kind'][]): boolean {
  const { kind, waits } = dueChange(observation);
  return !!kind && kinds.includes(kind) && !waits;
}
