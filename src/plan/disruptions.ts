import { holdsClients } from '../api/postgres/pooler-spec.ts';
import { isPromotable } from '../machines/common/members.ts';
import { type Change, describeChange } from '../machines/common/updating/changes.ts';
import { excludesItsVolume } from '../machines/common/volumes/placement.ts';
import { isUp, primaryOf } from '../machines/postgres/members/health.ts';
import { bestCandidate } from '../machines/postgres/switchover/candidates.ts';
import { changesAhead, nextChange } from '../machines/postgres/updating/changes.ts';
import type { Instance, Observation } from '../observe/postgres/observation.ts';
import { afterClone, afterNewPod, afterSwitchover, withMember } from './effects.ts';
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

function clientsSee(observation: Observation, { kind, instance }: Change<Instance>): string | undefined {
  const isPooled = observation.cluster.spec.poolers.some(holdsClients);
  if (kind === 'switchover')
    return `connections to the primary close, and writes fail for a few seconds${isPooled ? ', but only wait in a transaction pooler' : ''}`;
  if (instance === primaryOf(observation)) return 'the database is down while it restarts';
  if (!isUp(observation, instance)) return undefined;
  const isOnlyStandby = isPromotable(instance) && observation.instances.filter(isPromotable).length === 2;
  const blocks = kind !== 'remove' && isOnlyStandby && observation.cluster.spec.replication.mode === 'strict';
  return `connections to ${instance.name} drop${blocks ? ', and commits block until it is back' : ''}`;
}

function after(observation: Observation, { kind, instance }: Change<Instance>): Observation | undefined {
  if (kind === 'remove')
    return { ...observation, instances: observation.instances.filter((each) => each !== instance) };
  if (kind === 'rebuild') return afterClone(observation, instance);
  if (kind === 'restart') return afterNewPod(observation, instance);
  if (kind === 'restartServer') return withMember(observation, instance, { pendingRestart: {} });
  const candidate = bestCandidate(observation);
  return candidate && afterSwitchover(observation, instance, candidate);
}

function withoutWindows(observation: Observation): Observation {
  const { cluster } = observation;
  return { ...observation, cluster: { ...cluster, spec: { ...cluster.spec, maintenanceWindows: [] } } };
}

/** Asks the operator's rules for the next change, imagines it done, and asks again. */
export function planDisruptions(plan: Plan, start: Observation): void {
  let observation = start;
  let waitsFor: PlanStep['waitsFor'];
  const take = (change: Change<Instance>): Observation | undefined => {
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
