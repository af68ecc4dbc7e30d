import { certificates } from './certificates.ts';
import { patroniConfig, settingsTrial } from './configuration.ts';
import { markSyncStateLost, recreateRecords } from './lost-store.ts';
import { exporterConfig } from './monitoring.ts';
import { refreshMounts } from './mounts.ts';
import { poolers } from './poolers.ts';
import { budgets, foundation, podMetadata } from './resources.ts';
import type { Rule } from './rule.ts';
import { resize, volumes } from './volumes.ts';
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
