import { holdsClients } from '../../api/postgres/pooler-spec.ts';
import { heldFailure, isInWindow, wishOf } from '../../machines/postgres/upgrading/target.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import type { Plan, PlanStep } from '../common/plan.ts';

export function planUpgrade(plan: Plan, observation: Observation, warnings: string[] = []): void {
  const [wish, { spec }] = [wishOf(observation), observation.cluster];
  if (typeof wish === 'string') plan.refusals.push(`version: ${wish}`);
  const failure = heldFailure(observation);
  if (failure) plan.notes.push(`${failure}.`);
  if (!wish || typeof wish === 'string' || failure) return;
  const pooled = spec.poolers.some(holdsClients) ? ', but only wait in a transaction pooler' : '';
  const cutOver: PlanStep[] = [
    {
      action: 'upgrade',
      description: `Stop the primary, upgrade the copy from PostgreSQL ${spec.version} to ${wish.version}, and start it`,
      clients: `connections close, and writes fail until that is done${pooled}. A rehearsal says for how long`,
    },
    {
      action: 'clone',
      description: 'Clone the replicas again, gather statistics, and update the extensions',
      clients:
        spec.replication.mode === 'strict'
          ? 'commits block until a standby has been cloned'
          : 'no replica serves reads, or can take over, until one has been cloned',
    },
    ...spec.backup.repositories.map(
      ({ name }): PlanStep => ({ action: 'backup', description: `Take a full backup into ${name}` }),
    ),
    {
      action: 'remove',
      description: `Remove the old volumes after ${spec.upgrade.keepOldFor}, which ends the way back`,
    },
  ];
  plan.steps.push(
    { action: 'clone', description: `Copy the data onto a new volume, and check it against ${wish.image}` },
    ...cutOver.map((step): PlanStep => ({ ...step, waitsFor: isInWindow(observation) ? undefined : 'window' })),
  );
  plan.notes.push(...warnings.map((warning) => `${warning}.`));
}
