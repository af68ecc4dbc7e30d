import { describeWindow } from '../../api/common/maintenance-window.ts';
import type { Members } from '../../machines/common/members.ts';
import { type Change, describeChange } from '../../machines/common/updating/changes.ts';
import { excludesItsVolume } from '../../machines/common/volumes/placement.ts';
import type { CommonInstance } from '../../observe/common/instance.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';
import type { Plan, PlanStep } from './plan.ts';

/** Far more than the largest cluster needs. */
const MAX_STEPS = 300;

const ACTIONS: Record<Change['kind'], PlanStep['action']> = {
  failover: 'failover',
  switchover: 'switchover',
  remove: 'remove',
  rebuild: 'rebuild',
  restart: 'restart',
  restartServer: 'restart',
};

interface ChangeRules<I extends CommonInstance, O> {
  changesAhead: (observation: O) => Change<I>[];
  nextChange: (observation: O) => Change<I> | undefined;
  clientsSee: (observation: O, change: Change<I>) => string | undefined;
  /** Nothing, if the change cannot be made yet. */
  after: (observation: O, change: Change<I>) => O | undefined;
}

function withoutWindows<O extends CommonObservation>(observation: O): O {
  const { cluster } = observation;
  return { ...observation, cluster: { ...cluster, spec: { ...cluster.spec, maintenanceWindows: [] } } };
}

/** Asks the operator's rules for the next change, imagines it done, and asks again. */
export function foresee<I extends CommonInstance, O extends CommonObservation<I>>(
  plan: Plan,
  start: O,
  { changesAhead, nextChange, clientsSee, after }: ChangeRules<I, O>,
): void {
  let observation = start;
  let waitsFor: PlanStep['waitsFor'];
  const take = (change: Change<I>): O | undefined => {
    const description = describeChange(change).replace(/^./, (first) => first.toUpperCase());
    plan.steps.push({
      action: ACTIONS[change.kind],
      instance: change.instance.name,
      description,
      clients: clientsSee(observation, change),
      waitsFor,
    });
    return after(observation, change);
  };

  for (let count = 0; count < MAX_STEPS; count++) {
    const change = nextChange(observation);
    if (!change && waitsFor) break;
    if (!change) {
      [observation, waitsFor] = [withoutWindows(observation), 'window'];
      continue;
    }
    const next = take(change);
    if (!next) {
      plan.notes.push(`It would stop there, until a standby can take over from ${change.instance.name}.`);
      break;
    }
    // The operator learns this from the scheduler, after the restart.
    if (change.kind === 'restart' && excludesItsVolume(observation, change.instance)) {
      const instance = { ...change.instance, pod: undefined };
      observation =
        take({ ...change, kind: 'rebuild', instance, why: 'its volume cannot follow it to where it must run' }) ?? next;
    } else observation = next;
  }
  for (const { refusal } of changesAhead(observation)) {
    // A drain is none of this file's doing.
    const list = refusal?.cause && refusal.cause !== 'DrainBlocked' ? plan.refusals : plan.notes;
    if (refusal && !list.includes(refusal.reason)) list.push(refusal.reason);
  }
}

export function noteWaits<I extends CommonInstance>(
  plan: Plan,
  members: Members<I>,
  observation: CommonObservation<I>,
): void {
  const down = observation.instances
    .filter((each) => each.workload && !members.isUp(observation, each))
    .map(({ name }) => name);
  if (!members.primaryOf(observation))
    plan.notes.push('There is no primary now, so restarts and rebuilds cannot be foreseen.');
  else if (down.length > 0)
    plan.notes.push(`Down now: ${down.join(', ')}. No working instance is taken down until all are up.`);
  if (plan.steps.some(({ waitsFor }) => waitsFor === 'window'))
    plan.notes.push(
      `Maintenance windows: ${observation.cluster.spec.maintenanceWindows.map(describeWindow).join('; ')}.`,
    );
}
