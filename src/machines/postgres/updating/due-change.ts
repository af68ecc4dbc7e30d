import { memoize } from '../../../lib/memoize.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Change } from '../../common/updating/changes.ts';
import { type DueChange, interrupts, isKindDue, rebuiltInstance } from '../../common/updating/due-change.ts';
import { isAdmitted } from '../admission/admission.ts';
import { primaryOf } from '../members/health.ts';
import { members } from '../members/members.ts';
import { nextChange } from './changes.ts';
import { waitBeforeChange } from './one-at-a-time.ts';

// One change is under way at a time. A recorded switchover comes first, then a rebuild that has begun, then the next.

export function isSwitchoverUnderWay(observation: Observation): boolean {
  const { switchover } = observation.cluster.status;
  // After a hibernation, no replica starts until the gate has been opened again.
  return !!switchover && (!!observation.store.gate.open || !switchover.from) && isAdmitted(observation);
}

export const beingRebuilt = (observation: Observation): Instance | undefined => rebuiltInstance(members, observation);

export const isRebuildUnderWay = memoize((observation: Observation): boolean => {
  const rebuilt = beingRebuilt(observation);
  if (!rebuilt || !primaryOf(observation) || !observation.store.gate.open) return false;
  if (!isAdmitted(observation) || isSwitchoverUnderWay(observation)) return false;
  const change = nextChange(observation);
  return !(change && interrupts(members, observation, change, rebuilt));
});

export const dueChange = memoize((observation: Observation): DueChange<Instance> => {
  const isFree = isAdmitted(observation) && !isSwitchoverUnderWay(observation) && !isRebuildUnderWay(observation);
  const change = isFree ? nextChange(observation) : undefined;
  return change ? { ...change, waits: !!waitBeforeChange(observation, change) } : {};
});

export function mayBegin(observation: Observation, ...kinds: Change['kind'][]): boolean {
  return isKindDue(dueChange(observation), ...kinds);
}
