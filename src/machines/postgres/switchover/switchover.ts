import type { WriteOperation } from '../../../actors/common/write-run.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { Failover } from '../../../actors/postgres/patroni/failover.ts';
import type { ReportUnheldPoolers } from '../../../actors/postgres/patroni/report-unheld-poolers.ts';
import type { Switchover } from '../../../actors/postgres/patroni/switchover.ts';
import type { WithdrawSwitchover } from '../../../actors/postgres/patroni/withdraw-switchover.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import type { ClusterStatus, SwitchoverStatus } from '../../../api/postgres/cluster-status.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import type { Operation } from '../../../api/postgres/operation.ts';
import { holdsClients } from '../../../api/postgres/pooler-spec.ts';
import { LOOP_SECONDS } from '../../../builders/postgres/configuration/patroni-dynamic.ts';
import { digest } from '../../../lib/digest.ts';
import { SECOND, timestamp } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, transientProblem } from '../../common/decisions.ts';
import { instanceNamed } from '../../common/members.ts';
import { finishRun, runningOperation } from '../../common/operations/run-status.ts';
import { lastResultOf, pollEvery } from '../../common/polling.ts';
import { remedyFor } from '../../common/status/remedies.ts';
import { leaderOf, lockHolder, primaryOf } from '../members/health.ts';
import type { Rule } from '../types.ts';
import { changesAhead, nextChange } from '../updating/changes.ts';
import { waitBeforeChange } from '../updating/one-at-a-time.ts';
import { bestCandidate, candidateRefusal } from './candidates.ts';

function record(
  switchover: SwitchoverStatus | undefined,
  reason: string,
  events: KubeEvent[] = [],
  more: ClusterStatus = {},
): Decision<WriteStatus> {
  return {
    reason,
    command: {
      type: 'WriteStatus',
      subject: `switchover ${switchover?.to ?? 'ended'}`,
      changes: { switchover, ...more },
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
  return record(
    { ...switchover, startedAt: timestamp(observation.now) },
    reason,
    normalEvent(from ? 'Switchover' : 'Failover', reason),
  );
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
  // A recorded switchover holds up every rebuild, so each would wait for the other.
  if (candidate?.volume?.rebuilding) return record(undefined, `Putting the switchover off until ${to} is rebuilt`);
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

export const reportUnheldPoolers: Rule<ReportUnheldPoolers> = (observation) => {
  const { spec, status } = observation.cluster;
  const poll = { key: 'poolers held', version: digest(status.switchover ?? '') };
  const former = spec.poolers.some(holdsClients) && !lastResultOf(observation, poll) && status.switchover?.from;
  return former
    ? pollEvery(
        observation,
        poll,
        0,
        { type: 'ReportUnheldPoolers', former },
        'Finding out whether the poolers held their clients',
      )
    : undefined;
};

export const endSwitchover: Rule<WriteStatus> = (observation) =>
  record(undefined, `${primaryOf(observation)?.name} is the primary`);

/** Nothing is called Failed while it could still happen. Patroni may have read the request in the loop before it went. */
export const withdrawSwitchover: Rule<WithdrawSwitchover> = (observation) => {
  const { switchover } = observation.cluster.status;
  const [holder, leader] = [lockHolder(observation), leaderOf(observation)];
  if (holder && holder.name === switchover?.to) return undefined;
  const poll = { key: 'withdrawal', version: digest(switchover ?? '') };
  const { at = 0, since = 0 } = lastResultOf(observation, poll) ?? {};
  if (at - since > LOOP_SECONDS * SECOND)
    return holder && !leader ? { reason: `Waiting to see whether ${holder.name} steps down` } : undefined;
  const reason = 'Withdrawing the request to switch over';
  const command = { type: 'WithdrawSwitchover', primary: leader?.pod?.reachable ? leader.name : undefined } as const;
  return [
    ...pollEvery(observation, poll, 3 * SECOND, command, reason),
    { reason, until: Math.max(at, observation.now) + 3 * SECOND },
  ];
};

export const abandonSwitchover: Rule<WriteOperation | WriteStatus> = (observation, { overdue }) => {
  const { from, to, operation: uid } = observation.cluster.status.switchover ?? {};
  // It has happened after all, and its operation ends as any other does.
  if (to && lockHolder(observation)?.name === to) return record(undefined, `${to} has the lock`);
  const message = `${overdue?.reason}. ${overdue?.waitedFor}`;
  const operation = observation.operations.find(({ metadata }) => metadata.uid === uid);
  if (operation) return finishRun(observation, operation, 'Failed', message);
  const { generation = 0 } = observation.resource.metadata;
  return record(
    undefined,
    'Giving up the switchover',
    [],
    from && !uid ? { failedSwitchover: { from, generation, message } } : {},
  );
};

/** One that a change needs is tried again and again. From its first failure on, the cluster is Stalled. */
export function switchoverProblem(observation: Observation): ReportedProblem | undefined {
  const { from, generation, message } = observation.cluster.status.failedSwitchover ?? {};
  const change =
    from && changesAhead(observation).find(({ kind, instance }) => kind === 'switchover' && instance.name === from);
  if (!change || generation !== observation.resource.metadata.generation) return undefined;
  const reason = `${from} stays the primary, though ${change.why}. ${message}. ${remedyFor()}`;
  return { cause: 'SwitchoverFails', stalled: true, reason };
}
