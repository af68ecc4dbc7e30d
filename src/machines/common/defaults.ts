import type { WriteStatus } from '../../actors/common/write-status.ts';
import { hasOutdatedDefaults } from '../../api/common/defaults.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';
import type { CommonRule } from '../cluster/types.ts';
import { normalEvent } from './decisions.ts';
import { statusChange } from './status/status-change.ts';
import { isOutsideWindow } from './updating/due-change.ts';

export const takeUpDefaults: CommonRule<WriteStatus> = (observation) => {
  const { cluster } = observation;
  if (!hasOutdatedDefaults(cluster) || isOutsideWindow(observation)) return undefined;
  const reason = "Taking up the operator's defaults";
  const events = cluster.status.firstReadyAt ? normalEvent('Defaults', reason) : [];
  return statusChange(reason, { defaults: cluster.settings.defaults }, events);
};

export const defaultsAwaitingWindow = (observation: CommonObservation): string[] =>
  hasOutdatedDefaults(observation.cluster) && isOutsideWindow(observation)
    ? ["take up the operator's new defaults"]
    : [];
