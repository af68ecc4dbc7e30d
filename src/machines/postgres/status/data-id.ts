import { digest } from '../../../lib/digest.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { leaderOf } from '../members/health.ts';

/** Restored data keeps its system identifier, so what restored it is part of its ID. */
export const newDataID = (systemID: string, madeBy: string): string => `${systemID}-${digest(madeBy).slice(0, 8)}`;

/** A new cluster's, once it has a leader. */
export function firstDataID(observation: Observation, systemID: string): string {
  const { cluster } = observation;
  if (cluster.status.source?.phase === 'Succeeded') return newDataID(systemID, cluster.uid);
  const kept = leaderOf(observation)?.volume?.dataID;
  return kept?.startsWith(systemID) ? kept : systemID;
}
