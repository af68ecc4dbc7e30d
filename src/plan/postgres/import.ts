import { isClosedForImport, isImporting, wantedImport } from '../../api/postgres/import-status.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import type { Plan } from '../common/plan.ts';

export function planImport(plan: Plan, { cluster }: Observation): void {
  if (!isImporting(cluster) || wantedImport(cluster)) return;
  plan.steps.push(
    isClosedForImport(cluster)
      ? {
          action: 'promote',
          description: 'Give up the import, drop its slots on the source, and open this cluster with what it has',
          clients: 'the source still takes writes, and none of them arrives here any more',
        }
      : { action: 'apply', description: 'Stop sending changes back to the source, which stays closed' },
  );
}
