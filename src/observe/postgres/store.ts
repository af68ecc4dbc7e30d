import { z } from 'zod';
import { annotations } from '../../api/common/names.ts';
import type { Live, LiveObject } from '../../api/common/objects.ts';
import { gate } from '../../api/postgres/contract/gate.ts';
import { LOST_RECORD, names, SETTINGS_VERSION, type StoreKey } from '../../api/postgres/names.ts';
import { readJson } from '../../lib/read-json.ts';
import { childOf } from '../common/observation.ts';
import { leaseEnd } from './heartbeats.ts';
import type { Store } from './observation.ts';

const accepted = z.object({
  parameters: z.record(z.string(), z.string()),
  hba: z.array(z.string()),
  preloaded: z.array(z.string()).optional(),
  lacking: z.object({ image: z.string(), libraries: z.array(z.string()) }).optional(),
});
const config = z.record(z.string(), z.unknown());
const versioned = z.object({ postgresql: z.object({ parameters: z.object({ [SETTINGS_VERSION]: z.string() }) }) });

/** Each line of Patroni's history begins with a timeline that has ended. */
const lastTimeline = z.array(z.tuple([z.number()], z.unknown())).transform((lines) => (lines.at(-1)?.[0] ?? 0) + 1);

const instanceOf = (member: string): string => member.replace(/-0$/, '');

export function storedIn(cluster: string, children: LiveObject[], key: StoreKey): Record<string, string | undefined> {
  return childOf({ children }, 'ConfigMap', names.store(cluster, key))?.metadata.annotations ?? {};
}

export function lockEnd(cluster: string, children: LiveObject[], byClockOf: 'operator' | 'holder'): number {
  const lock = childOf({ children }, 'ConfigMap', names.store(cluster, 'leader'));
  return leaseEnd(lock?.metadata.annotations ?? {}, byClockOf === 'operator' ? lock?.renewedAt : undefined);
}

export function observeStore(cluster: string, children: LiveObject[]): Store {
  const read = (key: StoreKey): Record<string, string | undefined> => storedIn(cluster, children, key);
  const [shared, lock, sync] = [read('config'), read('leader'), read('sync')];
  const configMapOf = (key: StoreKey): Live<'ConfigMap'> | undefined =>
    childOf({ children }, 'ConfigMap', names.store(cluster, key));
  const { data = {} } = configMapOf('config') ?? {};
  const configText = data.config ?? shared.config;
  const found = readJson(gate, shared[annotations.gate]) ?? {};
  const isLost = { leader: lock.optime === LOST_RECORD.optime, sync: sync.leader === LOST_RECORD.leader };
  return {
    unreadable: !!shared[annotations.unreadable],
    leader: lock.leader ? instanceOf(lock.leader) : undefined,
    leaseExpires: lockEnd(cluster, children, 'operator'),
    leaderLSN: (!isLost.leader && Number(lock.optime)) || undefined,
    lostRecords: (['leader', 'sync'] as const).filter((key) => isLost[key]),
    syncLeader: sync.leader && !isLost.sync ? instanceOf(sync.leader) : undefined,
    syncStandbys: sync.sync_standby ? sync.sync_standby.split(',').map(instanceOf) : [],
    systemID: shared.initialize || undefined,
    timeline: readJson(lastTimeline, shared.history),
    config: readJson(config, configText),
    settingsVersion: readJson(versioned, configText)?.postgresql.parameters[SETTINGS_VERSION],
    gate: { ...found, first: found.first && instanceOf(found.first), fenced: found.fenced?.map(instanceOf) },
    accepted: readJson(accepted, data.accepted),
  };
}
