import { holdsClients } from '../../api/postgres/pooler-spec.ts';
import { isPromotable } from '../../machines/common/members.ts';
import { type Change } from '../../machines/common/updating/changes.ts';
import { isUp, primaryOf } from '../../machines/postgres/members/health.ts';
import { bestCandidate } from '../../machines/postgres/switchover/candidates.ts';
import { changesAhead, nextChange } from '../../machines/postgres/updating/changes.ts';
import type { Instance, Observation } from '../../observe/postgres/observation.ts';
import { foresee } from '../common/disruptions.ts';
import { afterClone, afterNewPod, afterSwitchover, withMember } from './effects.ts';
import type { Plan } from '../common/plan.ts';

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

export const planDisruptions = (plan: Plan, start: Observation): void =>
  foresee<Instance, Observation>(plan, start, { changesAhead, nextChange, clientsSee, after });
