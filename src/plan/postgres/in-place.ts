import type { Parameters } from '../../builders/postgres/configuration/postgresql-conf.ts';
import { canonical, isRecord } from '../../lib/digest.ts';
import { isPromotable } from '../../machines/common/members.ts';
import { FIRST_VERSION_WITH_STANDBY_SLOTS } from '../../machines/postgres/configuration/new-slots.ts';
import { wantedConfig } from '../../machines/postgres/configuration/patroni-config.ts';
import { isUp, leaderOf } from '../../machines/postgres/members/health.ts';
import { budgets, podMetadata, podPrerequisites } from '../../machines/postgres/resources/resources.ts';
import { serviceObjects } from '../../machines/postgres/routing/routing.ts';
import { isLowered } from '../../machines/postgres/updating/change-reasons.ts';
import { sizeRefusal } from '../../machines/postgres/volumes/size.ts';
import { resize } from '../../machines/postgres/volumes/volumes.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import { planChildren, planGrowth } from '../common/in-place.ts';
import { afterClone, withMember, withStalePod } from './effects.ts';
import type { Plan } from '../common/plan.ts';
import { pendingRestart, type RestartOnly } from './restarts.ts';

// What upkeep and routing do at once. Each stage adds to the plan, and gives the cluster as it is afterwards.

export const planObjects = (plan: Plan, observation: Observation): void =>
  planChildren(plan, observation, serviceObjects, [podPrerequisites, budgets, podMetadata]);

export const planResizes = (plan: Plan, observation: Observation): Observation => planGrowth(plan, observation, resize);

export function planNewInstances(plan: Plan, observation: Observation, isImageNew: boolean): Observation {
  let after = observation;
  for (const instance of observation.instances.filter(
    ({ wanted, volume, workload }) => wanted && !volume && !workload,
  )) {
    const refusal = sizeRefusal(observation, instance);
    if (refusal) plan.refusals.push(`${instance.name}: ${refusal.reason}`);
    else {
      plan.steps.push({
        action: 'clone',
        instance: instance.name,
        description: `Add ${instance.name}, cloned from the primary`,
      });
      after = afterClone(after, instance);
      // It starts at once, while the new image has yet to show its version.
      if (isImageNew) after = withStalePod(after, instance);
    }
  }
  return after;
}

function parts(config: Record<string, unknown> = {}): {
  parameters: Parameters;
  hba: string;
  slots: string[];
  replication: string;
} {
  const { parameters = {}, pg_hba } = (config.postgresql ?? {}) as { parameters?: Parameters; pg_hba?: unknown };
  const slots = Object.entries(isRecord(config.slots) ? config.slots : {}).filter(
    ([, slot]) => isRecord(slot) && slot.type === 'logical',
  );
  return {
    parameters: Object.fromEntries(Object.entries(parameters).filter(([name]) => !name.startsWith('howdah.'))),
    hba: canonical(pg_hba),
    slots: slots.map(([name]) => name),
    replication: canonical([config.synchronous_mode, config.synchronous_mode_strict, config.synchronous_node_count]),
  };
}

export function planSettings(
  plan: Plan,
  observation: Observation,
  servers: ReadonlyMap<string, RestartOnly>,
): Observation {
  const [before, next] = [parts(observation.store.config), parts(wantedConfig(observation))];
  const changed = Object.keys({ ...before.parameters, ...next.parameters }).filter(
    (name) => before.parameters[name] !== next.parameters[name],
  );
  const reloaded = [...changed.sort(), ...(before.hba === next.hba ? [] : ['hba'])];
  if (reloaded.length > 0)
    plan.steps.push({
      action: 'reload',
      description: `Reload PostgreSQL on every instance: ${reloaded.join(', ')}`,
      clients: before.hba === next.hba ? undefined : 'new connections must pass the new hba lines',
    });
  if (before.replication !== next.replication)
    plan.steps.push({ action: 'apply', description: 'Change which standbys each commit waits for' });
  const { version, replication } = observation.cluster.spec;
  const standbys = observation.instances.filter((each) => isPromotable(each) && isUp(observation, each)).length > 1;
  const madeByHand = leaderOf(observation)?.pod?.member?.writeCheck?.slots ?? [];
  for (const { name: slot } of replication.slots.filter(({ name }) => !before.slots.includes(name))) {
    const copying =
      standbys && (version < FIRST_VERSION_WITH_STANDBY_SLOTS || madeByHand.includes(slot))
        ? {
            description: `Make the slot ${slot}, and restart PostgreSQL on the standbys to copy it`,
            clients: 'connections to standbys drop',
          }
        : {};
    plan.steps.push({ action: 'apply', description: `Make the slot ${slot}`, ...copying });
  }
  for (const slot of before.slots.filter((name) => !next.slots.includes(name))) {
    plan.steps.push({ action: 'apply', description: `Drop the slot ${slot}`, clients: 'its consumer loses its place' });
  }
  const values = Object.fromEntries(changed.map((name) => [name, next.parameters[name]]));
  return observation.instances.reduce((after, instance) => {
    const server = servers.get(instance.name);
    if (server)
      return withMember(after, instance, { pendingRestart: pendingRestart(observation, instance, values, server) });
    // One that is being cloned starts with the new settings, but for limits that its primary has yet to lower.
    const ofLeader = servers.get(leaderOf(observation)?.name ?? '');
    const pending = Object.entries(ofLeader ? pendingRestart(observation, instance, values, ofLeader) : {});
    return withMember(after, instance, {
      pendingRestart: Object.fromEntries(pending.filter((each) => isLowered(...each))),
    });
  }, observation);
}
