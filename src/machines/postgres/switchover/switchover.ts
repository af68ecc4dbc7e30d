import type { Failover } from '../../../actors/postgres/patroni/failover.ts';
import type { Switchover } from '../../../actors/postgres/patroni/switchover.ts';
import type { WriteOperation } from '../../../actors/postgres/write-run.ts';
import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import type { SwitchoverStatus } from '../../../api/postgres/cluster-status.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import type { Operation } from '../../../api/postgres/operation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, transientProblem } from '../../common/decisions.ts';
import { instanceNamed, leaderOf, primaryOf } from '../members/health.ts';
import { finishRun, runningOperation } from '../operations/run-status.ts';
import type { Rule } from '../types.ts';
import { nextChange } from '../updating/changes.ts';
import { waitBeforeChange } from '../updating/one-at-a-time.ts';
import { bestCandidate, candidateRefusal } from './candidates.ts';

function record(
  switchover: SwitchoverStatus | undefined,
  reason: string,
  events: KubeEvent[] = [],
): Decision<WriteStatus> {
  return {
    reason,
    command: {
      type: 'WriteStatus',
      subject: `switchover ${switchover?.to ?? 'ended'}`,
      changes: { switchover },
      events,
    },
  };
}

function requestFor(observation: Observation, from?: string): Operation | undefined {
  const running = runningOperation(observation);
  return running?.status?.to && running.status.from === from ? running : undefined;
}

/** The switchover is recorded first, so that an operator that dies in the middle makes one and not two. */
export const beginSwitchover: Rule<WriteStatus> = (observation) => {
  const { store } = observation;
  const change = nextChange(observation);
  if ((change?.kind !== 'switchover' && change?.kind !== 'failover') || waitBeforeChange(observation, change))
    return undefined;
  const from = change.kind === 'switchover' ? change.instance.name : undefined;
  const operation = requestFor(observation, from);
  const to = operation?.status?.to ?? bestCandidate(observation)?.name;
  if (!to) return transientProblem('NoCandidate', `No standby can take over from ${from}, though ${change.why}`);
  const allSynchronous = !!from && !!store.config?.synchronous_mode && !store.syncStandbys.includes(to);
  const reason = `${from ? `Switching over from ${from}` : 'Failing over'} to ${to}: ${change.why}`;
  const switchover = { from, to, reason: change.why, operation: operation?.metadata.uid, allSynchronous };
  return record(switchover, reason, normalEvent(from ? 'Switchover' : 'Failover', reason));
};

/** The recorded switchover, until the lock has moved. */
function outstanding(observation: Observation): SwitchoverStatus | undefined {
  const { switchover } = observation.cluster.status;
  return leaderOf(observation)?.name === switchover?.from ? switchover : undefined;
}

export const prepareCandidate: Rule<WriteStatus> = (observation) => {
  const switchover = outstanding(observation);
  if (!switchover?.from) return undefined;
  const { to } = switchover;
  const candidate = instanceNamed(observation, to);
  const refusal = candidate ? candidateRefusal(observation, candidate) : `${to} is gone`;
  if (refusal) return { reason: `Waiting to switch over: ${refusal}` };
  // Patroni hands over to no other, which is what keeps every commit.
  const { config, syncStandbys } = observation.store;
  if (!config?.synchronous_mode || syncStandbys.includes(to)) return undefined;
  const reason = `Making ${to} a synchronous standby, so that it can take over`;
  // It may have been one when it was chosen, as when the same edit lowers their number.
  return switchover.allSynchronous ? { reason } : [record({ ...switchover, allSynchronous: true }, reason), { reason }];
};

export const requestSwitchover: Rule<Failover | Switchover> = (observation) => {
  const switchover = outstanding(observation);
  if (!switchover) return undefined;
  const { from, to } = switchover;
  if (!from) return { reason: `Asking Patroni to promote ${to}`, command: { type: 'Failover', subject: to, to } };
  const slots = observation.cluster.spec.replication.slots.map(({ name }) => name);
  const check = { primary: from, caughtUp: [to], streaming: [], standby: isStandby(observation.cluster) };
  return {
    reason: `Asking Patroni to switch over from ${from} to ${to}`,
    command: { type: 'Switchover', subject: to, to, check, slots },
  };
};

export const awaitNewPrimary: Rule = (observation) =>
  primaryOf(observation)
    ? undefined
    : { reason: `Waiting for ${observation.cluster.status.switchover?.to} to take writes` };

export const endSwitchover: Rule<WriteStatus> = (observation) =>
  record(undefined, `${primaryOf(observation)?.name} is the primary`);

export const abandonSwitchover: Rule<WriteOperation | WriteStatus> = (observation, { overdue }) => {
  const { switchover } = observation.cluster.status;
  const message = `${overdue?.reason}. ${overdue?.waitedFor}`;
  const operation = observation.operations.find(({ metadata }) => metadata.uid === switchover?.operation);
  if (operation) return finishRun(observation, operation, 'Failed', message);
  return record(undefined, 'Giving up the switchover');
};
