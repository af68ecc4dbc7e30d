import { z } from 'zod';
import { annotations } from '../../api/common/names.ts';
import type { Address } from '../../api/common/objects.ts';
import { GATE_KEY } from '../../api/postgres/host-names.ts';
import { names, STORE_KEYS, type StoreKey } from '../../api/postgres/names.ts';
import { LEASE_SECONDS } from '../../builders/postgres/configuration/patroni-dynamic.ts';
import { readJson } from '../../lib/read-json.ts';
import type { EtcdState } from '../../observe/postgres/host-report.ts';

// Patroni's keys in etcd, as the annotations that it would keep on its ConfigMaps.

type Annotations = Record<string, string | undefined>;

const sync = z.object({ leader: z.string().nullish(), sync_standby: z.string().nullish() });
const status = z.object({ optime: z.number() });

export const storeKeyOf = (cluster: { name: string }, { kind, name }: Address): StoreKey | undefined =>
  STORE_KEYS.find((key) => kind === 'ConfigMap' && names.store(cluster.name, key) === name);

export function storeAnnotations(key: StoreKey, etcd: EtcdState | undefined, lockSeenAt: number): Annotations {
  if (!etcd) return { [annotations.unreadable]: 'true' };
  const { keys } = etcd;
  if (key === 'config')
    return {
      config: keys.config,
      initialize: keys.initialize,
      history: keys.history,
      [annotations.gate]: keys[GATE_KEY],
    };
  if (key === 'sync') {
    const { leader, sync_standby } = readJson(sync, keys.sync) ?? {};
    return { leader: leader ?? undefined, sync_standby: sync_standby ?? undefined };
  }
  if (key === 'failover') return {};
  const optime = readJson(status, keys.status)?.optime.toString();
  // etcd deletes a lock that has expired, so one that was there was held.
  return {
    leader: keys.leader,
    optime,
    renewTime: new Date(lockSeenAt).toISOString(),
    ttl: keys.leader ? `${LEASE_SECONDS}` : '0',
  };
}

/** For each annotation that is written by the operator, the keys that stand for it. */
const KEYS: Record<StoreKey, Record<string, string[]>> = {
  config: {
    config: ['config'],
    initialize: ['initialize'],
    history: ['history'],
    [annotations.gate]: [GATE_KEY],
  },
  leader: { leader: ['leader'], optime: ['status', 'failsafe'] },
  sync: { leader: ['sync'] },
  failover: { leader: ['failover'] },
};

export function etcdWrites(key: StoreKey, changes: Record<string, string | null>): [string, string | null][] {
  if (key === 'sync' && changes.leader) return [['sync', JSON.stringify(changes)]];
  if (key === 'leader' && changes.optime) return [['status', JSON.stringify({ optime: Number(changes.optime) })]];
  return Object.entries(changes).flatMap(([name, value]) =>
    (KEYS[key][name] ?? []).map((each): [string, string | null] => [each, value]),
  );
}
