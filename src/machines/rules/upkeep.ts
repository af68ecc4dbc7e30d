import { certificates } from './certificates.ts';
import { patroniConfig, settingsTrial } from './configuration.ts';
import { poolers } from './poolers.ts';
import { budgets, foundation, podMetadata } from './resources.ts';
import type { Rule } from './rule.ts';
import { resize, volumes } from './volumes.ts';
import { workloads } from './workloads.ts';

/** Nothing here restarts anything. `resize` may wait, and so comes last. */
export const upkeepRules: Record<string, Rule> = {
  volumes,
  foundation,
  certificates,
  workloads,
  settingsTrial,
  patroniConfig,
  budgets,
  poolers,
  podMetadata,
  resize,
};
