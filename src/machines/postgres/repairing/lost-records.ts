import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { MarkRecordLost } from '../../../actors/postgres/patroni/mark-record-lost.ts';
import type { RecoverRecord } from '../../../actors/postgres/patroni/recover-record.ts';
import type { RecreateRecord } from '../../../actors/postgres/patroni/recreate-record.ts';
import { exactReferenceTo, type Live } from '../../../api/common/objects.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import { names, type StoreKey } from '../../../api/postgres/names.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { transientProblem, warningEvent } from '../../common/decisions.ts';
import { isPromotable } from '../../common/members.ts';
import { lockHolder } from '../members/health.ts';
import type { Rule } from '../types.ts';

// Patroni elects a replica by two records: who the synchronous standbys are, and how far the primary came. With no
// record it elects any. So one that was lost is first replaced by one that bars all, and then worked out again.

function configMapOf(observation: Observation, key: StoreKey): Live<'ConfigMap'> | undefined {
  return childOf(observation, 'ConfigMap', names.store(observation.cluster.name, key));
}

function runsAsPrimary({ pod }: Instance): boolean {
  return !!pod?.reachable && pod.member?.role === 'primary';
}

/** New and restored data have had no primary, and a standby cluster acknowledges no commit. */
function mayHoldCommits({ cluster, store, instances }: Observation): boolean {
  if (isStandby(cluster)) return false;
  if (store.gate.first) return !!cluster.status.systemID && cluster.status.restore?.stage !== 'starting';
  return !!cluster.status.systemID || instances.some(({ pod }) => pod?.member);
}

/** These must not be made again empty. On hosts the records are in etcd, and the ConfigMaps hold none. */
export function deletedRecords(observation: Observation): ('sync' | 'leader')[] {
  const missing = (['sync', 'leader'] as const).filter((key) => !configMapOf(observation, key));
  return missing.length > 0 && !observation.cluster.spec.hosts && mayHoldCommits(observation) ? missing : [];
}

/**
 * Patroni cannot make a ConfigMap, so it promotes nobody while `-sync` is missing. But a replica may take the lock
 * meanwhile, and would be promoted as soon as `-sync` is back. So the lock goes first, and comes back last.
 */
export const recreateRecords: Rule<RecreateRecord | RemoveResource> = (observation) => {
  const [key] = deletedRecords(observation);
  if (!key) return undefined;
  const [lock, holder] = [configMapOf(observation, 'leader'), lockHolder(observation)];
  if (lock && !(holder && runsAsPrimary(holder)))
    return remove(lock, 'no replica may take the lock by a record that was lost', exactReferenceTo(lock));
  const reason = `The ConfigMap ${names.store(observation.cluster.name, key)} was deleted, and is made again`;
  const events = warningEvent('RecordLost', `${reason}. Patroni keeps its state there, so keep it from being pruned`);
  return { reason, command: { type: 'RecreateRecord', subject: key, key, holder: holder?.name, events } };
};

/** The one of the two that decides who may be promoted. */
const electionRecord = ({ store }: Observation): 'sync' | 'leader' =>
  store.config?.synchronous_mode ? 'sync' : 'leader';

/** The record was emptied where it is. A primary that holds the lock writes it again by itself. */
export const markRecordLost: Rule<MarkRecordLost> = (observation) => {
  const { store, cluster } = observation;
  const key = electionRecord(observation);
  const isEmpty = !(key === 'sync' ? store.syncLeader : store.leaderLSN) && !store.lostRecords.includes(key);
  if (!isEmpty || !store.gate.open || !store.config || isStandby(cluster) || lockHolder(observation)) return undefined;
  // The restore has emptied it, and shuts the gate next.
  if (cluster.status.restore?.stage === 'swapping') return undefined;
  const record = configMapOf(observation, key);
  const subject = key === 'sync' ? 'the synchronous standbys' : 'how far the last primary came';
  const reason = `Barring every replica from being promoted, since Patroni has no record of ${subject}`;
  const events = warningEvent('RecordLost', reason);
  return (
    record && {
      reason,
      command: { type: 'MarkRecordLost', subject: key, key, target: exactReferenceTo(record), events },
    }
  );
};

/** After an upgrade or a restore, only one instance has data at first. */
function awaitsClone({ cluster: { status } }: Observation, { name, pod }: Instance): boolean {
  const { upgrade, restore } = status;
  const first = restore?.stage === 'starting' ? restore.instance : upgrade?.stage === 'finishing' && upgrade.instance;
  return !!first && first !== name && pod?.report?.holds === 'nothing';
}

/** The last primary has every commit. While one of them cannot be read, that may be the one. */
export const recoverRecord: Rule<RecoverRecord> = (observation, { backoffs }): Decision<RecoverRecord>[] => {
  const { store, instances } = observation;
  const key = electionRecord(observation);
  const holder = lockHolder(observation);
  // The lock's holder writes its own position in each loop.
  if (!store.config || !store.lostRecords.includes(key) || (key === 'leader' && holder)) return [];
  const candidates = instances.filter((each) => isPromotable(each) && !awaitsClone(observation, each));
  const [primary, second] = candidates.filter((instance) => runsAsPrimary(instance) && instance.pod?.ready);
  const away = candidates.find(({ pod }) => !pod?.reachable);
  const recovery: Decision<RecoverRecord> = {
    reason: 'Finding out which instances have every commit',
    command: {
      type: 'RecoverRecord',
      subject: key,
      key,
      primary: second ? undefined : primary?.name,
      candidates: candidates.map(({ name }) => name),
    },
  };
  if (primary && !second) return [recovery];
  if (holder) return [];
  const lastTry = Object.values(backoffs).find(({ type }) => type === 'RecoverRecord');
  const wayOut = away ? `Bring back ${away.name}` : 'Wait for that';
  const hindrance = lastTry && !away ? ` That has failed, since ${lastTry.reason}.` : '';
  // Its pg_upgrade may not have finished.
  const revert = observation.cluster.status.upgrade?.stage === 'finishing' ? ', go back with a RevertUpgrade' : '';
  const bar = transientProblem(
    'NoSafeStandby',
    `There is no primary, and no replica is promoted: Patroni's record of how far the last one came was lost, so the data of every instance must be compared.${hindrance} ${hindrance ? 'Mend that' : wayOut}${revert}, or accept a loss with a Failover operation`,
  );
  return away ? [bar] : [recovery, bar];
};
