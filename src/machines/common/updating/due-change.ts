import { isOpen } from '../../../api/common/maintenance-window.ts';
import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { stalled, transientProblem } from '../decisions.ts';
import { isSteadilyUp, type Members } from '../members.ts';
import type { Change } from './changes.ts';

export function isOutsideWindow({ cluster, now }: CommonObservation): boolean {
  const windows = cluster.spec.maintenanceWindows;
  // A cluster that was never ready has no clients to spare.
  return !!cluster.status.firstReadyAt && windows.length > 0 && !windows.some((window) => isOpen(window, now));
}

export const waitsForWindow = (observation: CommonObservation, { urgent, refusal }: Change): boolean =>
  !urgent && !refusal && isOutsideWindow(observation);

export function firstDue<I extends CommonInstance>(
  observation: CommonObservation,
  changes: Change<I>[],
): Change<I> | undefined {
  const next = changes.find((change) => !change.refusal?.cause && !waitsForWindow(observation, change));
  // While it is not known whether it can be done, nothing jumps ahead of it.
  return next?.refusal ? undefined : next;
}

/** The change whose turn it is, and whether it must first wait for other members. */
export type DueChange<I extends CommonInstance = CommonInstance> = Partial<Change<I>> & { waits?: boolean };

export const isKindDue = ({ kind, waits }: DueChange, ...kinds: Change['kind'][]): boolean =>
  !!kind && kinds.includes(kind) && !waits;

/** One member at a time: these have to be up before the change may begin. */
export function othersDown<I extends CommonInstance>(
  members: Pick<Members<I>, 'isUp' | 'primaryOf'>,
  observation: CommonObservation<I>,
  { kind, instance }: Change<I>,
): I[] {
  return observation.instances.filter((other) => {
    // Those that are leaving together do not wait for each other.
    const isSpared = other === instance || (kind === 'remove' && !other.wanted);
    return (other === members.primaryOf(observation) || !isSpared) && !isSteadilyUp(members, observation, other);
  });
}

/** Says why a change is not being made. */
export function refusalsOf(changes: Change[]): Decision[] {
  return changes.flatMap(({ refusal }): Decision[] => {
    if (!refusal?.cause) return refusal ? [refusal] : [];
    return [(refusal.cause === 'DrainBlocked' ? transientProblem : stalled)(refusal.cause, refusal.reason)];
  });
}

/** The instance whose new volume is being cloned onto, or whose old one has yet to go. */
export function rebuiltInstance<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
): I | undefined {
  const all = observation.instances.filter(
    ({ volume, fenced }) => volume?.rebuilding && !volume.terminating && !fenced,
  );
  return all.find((instance) => !members.isUp(observation, instance)) ?? all[0];
}

/** A rebuild can take hours. It gives way to what takes nothing more down, and to its own undoing. */
export function interrupts<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  { kind, instance, needsOthersUp }: Change<I>,
  rebuilt: I,
): boolean {
  if (instance === rebuilt && (kind === 'rebuild' || kind === 'remove')) return true;
  return !needsOthersUp && (kind !== 'rebuild' || members.isUp(observation, rebuilt));
}
