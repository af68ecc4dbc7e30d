import { canonical } from '../../api/digest.ts';
import { names } from '../../api/names.ts';
import { childOf, type Instance, type Observation } from '../../api/observation.ts';
import { amountOf } from '../../api/quantity.ts';
import { userSettings } from '../../builders/parameters.ts';
import { patroniDynamicConfig } from '../../builders/patroni-dynamic.ts';
import { isUp, leaderOf } from './health.ts';
import type { Rule } from './rule.ts';
import { isStale } from './workloads.ts';

const hasStore = (observation: Observation): boolean =>
  !!childOf(observation, 'ConfigMap', names.store(observation.cluster.name, 'config'));

export function areSettingsAccepted({ cluster, store }: Observation): boolean {
  return canonical(store.accepted) === canonical(userSettings(cluster.spec));
}

/** Best a replica, to spare the primary, and one with the newest image, which may bring a library. */
function trialInstance(observation: Observation): Instance | undefined {
  const demerits = (instance: Instance): number =>
    4 * Number(isStale(observation, instance)) +
    2 * Number(!isUp(observation, instance)) +
    Number(instance === leaderOf(observation));
  return observation.instances.filter(({ process }) => process?.reachable).sort((a, b) => demerits(a) - demerits(b))[0];
}

export const settingsTrial: Rule = (observation) => {
  if (!hasStore(observation) || areSettingsAccepted(observation)) return undefined;
  const settings = userSettings(observation.cluster.spec);
  const isDefault = settings.hba.length === 0 && Object.keys(settings.parameters).length === 0;
  const trialOn = isDefault ? undefined : trialInstance(observation)?.name;
  if (!isDefault && !trialOn) return undefined;
  return {
    reason: 'Checking the parameters and hba',
    command: { type: 'AcceptSettings', subject: 'settings', settings, trialOn },
  };
};

export function wantedConfig({ cluster, instances, store }: Observation): Record<string, unknown> | undefined {
  const capacities = instances.flatMap(({ volume }) => volume?.capacityBytes ?? []);
  const diskBytes = Math.min(amountOf(cluster.spec.storage.size), ...capacities);
  const topology = { instances: instances.map(({ name }) => name), diskBytes };
  return store.accepted && patroniDynamicConfig(cluster, store.accepted, topology);
}

export function isConfigured(observation: Observation): boolean {
  const config = wantedConfig(observation);
  return !!config && canonical(config) === canonical(observation.store.config);
}

export const patroniConfig: Rule = (observation) => {
  const config = wantedConfig(observation);
  if (!config || isConfigured(observation)) return undefined;
  return { reason: 'Configuring Patroni', command: { type: 'ConfigurePatroni', subject: 'config', config } };
};
