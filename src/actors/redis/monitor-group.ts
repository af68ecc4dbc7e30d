import { serviceMonitorOf } from '../../builders/common/monitoring.ts';
import { groupMonitoring } from '../../builders/redis/services.ts';
import { type Command, done } from '../common/actor.ts';
import { ensureServiceMonitor, removeServiceMonitor } from '../common/service-monitor.ts';
import { updateStatus } from '../common/write-status.ts';
import type { RedisActor } from './actor.ts';

export type MonitorGroup = Command<'MonitorGroup', { version?: string }>;

export const MonitorGroup: RedisActor<MonitorGroup> = {
  type: 'MonitorGroup',
  run: async ({ version }, tools) => {
    const { cluster } = tools.observation;
    const monitoring = groupMonitoring(cluster);
    if (!monitoring) await removeServiceMonitor(tools);
    const found =
      monitoring && (await ensureServiceMonitor(serviceMonitorOf(cluster, monitoring, 'redisfailover'), tools));
    await updateStatus({ monitoring: found && { version, ...found } }, tools);
    return done;
  },
};
