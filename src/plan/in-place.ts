import type { Command } from '../actors/common/actor.ts';
import type { Live, Manifest } from '../api/common/objects.ts';
import type { Parameters } from '../builders/postgres/configuration/postgresql-conf.ts';
import { canonical, isRecord } from '../lib/digest.ts';
import { describeBytes } from '../lib/quantity.ts';
import type { Decision } from '../machines/cluster/types.ts';
import { isPromotable } from '../machines/common/members.ts';
import { growthOf } from '../machines/common/volumes/size.ts';
import { wantedConfig } from '../machines/postgres/configuration/patroni-config.ts';
import { isUp } from '../machines/postgres/members/health.ts';
import { budgets, podMetadata, podPrerequisites } from '../machines/postgres/resources/resources.ts';
import { serviceObjects } from '../machines/postgres/routing/routing.ts';
import type { Rule } from '../machines/postgres/types.ts';
import { sizeRefusal } from '../machines/postgres/volumes/size.ts';
import { resize } from '../machines/postgres/volumes/volumes.ts';
import { childOf } from '../observe/common/observation.ts';
import type { Observation } from '../observe/postgres/observation.ts';
import { afterClone, withInstance, withMember } from './effects.ts';
import type { Plan } from './plan.ts';
import { pendingRestart, type RestartOnly } from './restarts.ts';

// What upkeep and routing do at once. Each stage adds to the plan, and gives the cluster as it is afterwards.

function ask<C extends Command>(rules: Rule<C>[], observation: Observation): Decision<C>[] {
  return rules.flatMap(
    (rule) => rule(observation, { observation, state: 'Running', decisions: {}, backoffs: {} }) ?? [],
  );
}

function reroutes(observation: Observation, manifest: Manifest): string | undefined {
  const live = childOf(observation, 'Service', manifest.metadata.name)?.spec;
  const next = (manifest as Live<'Service'>).spec;
  if (!live || !next) return undefined;
  const ports = next.ports?.map(({ port }) => port) ?? [];
  if (live.ports?.some(({ port }) => !ports.includes(port)))
    return `new connections must use port ${ports.join(' or ')}`;
  if (canonical(live.selector) !== canonical(next.selector)) return 'new connections reach other instances';
  const access = (spec: typeof live): string =>
    canonical([spec.type, spec.clusterIP === 'None', spec.loadBalancerSourceRanges]);
  const movesNodePort = next.ports?.some(
    ({ nodePort }) => nodePort && !live.ports?.some((old) => old.nodePort === nodePort),
  );
  return access(live) !== access(next) || movesNodePort ? 'its address, or who may reach it, may change' : undefined;
}

export function planObjects(plan: Plan, observation: Observation): void {
  for (const { reason, command } of ask([serviceObjects], observation)) {
    const clients = command?.type === 'EnsureService' ? reroutes(observation, command.manifest) : 'it stops answering';
    plan.steps.push({ action: 'apply', description: reason.replace(/^(\w+)ing/, '$1e'), clients });
  }
  const others = ask<Command>([podPrerequisites, budgets, podMetadata], observation).length;
  if (others > 0)
    plan.steps.push({
      action: 'apply',
      description: `Update ${others} other ${others === 1 ? 'object' : 'objects'} in place`,
    });
}

export function planResizes(plan: Plan, observation: Observation): Observation {
  const decisions = ask([resize], observation);
  plan.refusals.push(...decisions.filter(({ problem }) => problem).map(({ reason }) => reason));
  let after = observation;
  for (const instance of observation.instances) {
    const { name, volume } = instance;
    const bytes =
      volume && decisions.some(({ command }) => command?.subject === volume.name)
        ? growthOf(instance, volume)
        : undefined;
    if (!volume || !bytes) continue;
    plan.steps.push({
      action: 'resize',
      instance: name,
      description: `Grow the volume ${volume.name} to ${describeBytes(bytes)}`,
    });
    after = withInstance(after, { ...instance, volume: { ...volume, requestedBytes: bytes, capacityBytes: bytes } });
  }
  if (after !== observation)
    plan.notes.push('If this storage only grows when it is mounted again, a rolling update follows.');
  return after;
}

export function planNewInstances(plan: Plan, observation: Observation): Observation {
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
  const standbys = observation.instances.filter((each) => isPromotable(each) && isUp(observation, each)).length > 1;
  for (const slot of next.slots.filter((name) => !before.slots.includes(name))) {
    const copying = standbys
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
    return server
      ? withMember(after, instance, { pendingRestart: pendingRestart(observation, instance, values, server) })
      : after;
  }, observation);
}
