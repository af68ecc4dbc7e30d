import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { memoize } from '../../../lib/memoize.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { instanceNamed, isPromotable } from '../../common/members.ts';
import { runningOperation } from '../../common/operations/run-status.ts';
import { type Change, changesOf } from '../../common/updating/changes.ts';
import { firstDue } from '../../common/updating/due-change.ts';
import { mustStepDown } from '../fencing/fencing.ts';
import { lockHolder, primaryOf } from '../members/health.ts';
import { members } from '../members/members.ts';
import { bestCandidate } from '../switchover/candidates.ts';
import { lowersALimit, whyPostgresRestart } from './change-reasons.ts';

function requestedFailover(observation: Observation): Change<Instance>[] {
  const operation = runningOperation(observation);
  const next = instanceNamed(observation, operation?.status?.to);
  const why = `the operation ${operation?.metadata.name} asks for it`;
  return operation?.spec.type === 'Failover' && next && !lockHolder(observation)
    ? [{ kind: 'failover', instance: next, why, urgent: true, needsOthersUp: false }]
    : [];
}

function stepDown(observation: Observation, primary: Instance): Change<Instance> {
  const reason = `${primary.name} is fenced, but serves on until a standby can take over. To stop it anyway, fence them all`;
  const refusal = bestCandidate(observation) ? undefined : { cause: 'NoCandidate', reason };
  return { kind: 'switchover', instance: primary, why: 'it is fenced', urgent: true, needsOthersUp: false, refusal };
}

function parameterChanges(observation: Observation, primary: Instance): Change<Instance>[] {
  const reason = primary.wanted && whyPostgresRestart(observation, primary);
  if (!reason) return [];
  const change = { ...reason, instance: primary, needsOthersUp: true };
  const hasPeers = observation.instances.some((instance) => instance !== primary && isPromotable(instance));
  return hasPeers && !lowersALimit(primary)
    ? [{ ...change, kind: 'switchover' }]
    : [{ ...change, kind: 'restartServer', description: `restart PostgreSQL on ${primary.name}` }];
}

/** What the cluster has ahead of it, in order. */
export const changesAhead = memoize((observation: Observation): Change<Instance>[] => {
  if (isCuttingOver(observation.cluster.status)) return [];
  const primary = primaryOf(observation);
  // The steps of a change would not open the gate.
  if (!primary || !observation.store.gate.open) return requestedFailover(observation);
  return [
    ...requestedFailover(observation),
    ...(mustStepDown(observation, primary) ? [stepDown(observation, primary)] : []),
    ...changesOf(members, observation, primary),
    ...parameterChanges(observation, primary),
  ];
});

export const nextChange = (observation: Observation): Change<Instance> | undefined =>
  firstDue(observation, changesAhead(observation));
