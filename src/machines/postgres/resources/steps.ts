import { certificates } from '../certificates/certificates.ts';
import { patroniConfig, settingsTrial } from '../configuration/patroni-config.ts';
import { exporterConfig } from '../monitoring/monitoring.ts';
import { poolers } from '../poolers/poolers.ts';
import { markSyncStateLost, recreateRecords } from '../repairing/lost-records.ts';
import type { Rule } from '../rule.ts';
import { resize, volumes } from '../volumes/volumes.ts';
import { refreshMounts } from './mounts.ts';
import { budgets, foundation, podMetadata } from './resources.ts';
import { workloads } from './workloads.ts';

/** Nothing here restarts an instance. `resize` may wait, and so comes last. */
export const upkeepRules: Record<string, Rule> = {
  recreateRecords,
  markSyncStateLost,
  volumes,
  foundation,
  certificates,
  exporterConfig,
  workloads,
  settingsTrial,
  patroniConfig,
  budgets,
  poolers,
  podMetadata,
  refreshMounts,
  resize,
};
