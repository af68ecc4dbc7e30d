import type { AcceptSettings } from '../../../actors/postgres/patroni/accept-settings.ts';
import type { ConfigurePatroni } from '../../../actors/postgres/patroni/configure-patroni.ts';
import { names } from '../../../api/postgres/names.ts';
import { userSettings } from '../../../builders/postgres/configuration/parameters.ts';
import {
  patroniDynamicConfig,
  settingsVersion,
  stamped,
  type Topology,
} from '../../../builders/postgres/configuration/patroni-dynamic.ts';
import { canonical } from '../../../lib/digest.ts';
import { memoize, memoizeLast } from '../../../lib/memoize.ts';
import { amountOf } from '../../../lib/quantity.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { isFollowing, isPromotable, isUp, leaderOf } from '../members/health.ts';
import { isStale } from '../resources/workloads.ts';
import type { Rule } from '../types.ts';

const hasStore = (observation: Observation): boolean =>
  !!childOf(observation, 'ConfigMap', names.store(observation.cluster.name, 'config'));

export function areSettingsAccepted({ cluster, store }: Observation): boolean {
  return canonical(store.accepted) === canonical(userSettings(cluster.spec, store.accepted));
}

/** Best a replica, to spare the primary, and one with the newest image, which may bring a library. */
export function trialInstance(observation: Observation): Instance | undefined {
  const rankOf = (instance: Instance): number =>
    4 * Number(isStale(observation, instance)) +
    2 * Number(!isUp(observation, instance)) +
    Number(instance === leaderOf(observation));
  return observation.instances.filter(({ pod }) => pod?.reachable).sort((a, b) => rankOf(a) - rankOf(b))[0];
}

export const settingsTrial: Rule<AcceptSettings> = (observation) => {
  if (!hasStore(observation) || areSettingsAccepted(observation)) return undefined;
  const settings = userSettings(observation.cluster.spec, observation.store.accepted);
  const isDefault = settings.hba.length === 0 && Object.keys(settings.parameters).length === 0;
  const trialOn = isDefault ? undefined : trialInstance(observation)?.name;
  if (!isDefault && !trialOn) return undefined;
  return {
    reason: 'Checking the parameters and hba',
    command: { type: 'AcceptSettings', subject: 'settings', settings, trialOn },
  };
};

function topologyOf(observation: Observation): Topology {
  const { cluster, instances, store } = observation;
  const { mode, standbys } = cluster.spec.replication;
  const sizes = instances
    .filter(isPromotable)
    .flatMap(({ volume }) => (volume?.capacityBytes ? Math.min(volume.requestedBytes, volume.capacityBytes) : []));
  // Patroni cannot be told which standbys to choose. So when it matters which, it is asked for all of them.
  const maySync = instances.filter(({ group, pod }) => group.synchronous || pod?.member?.maySync);
  const needsAll = cluster.status.switchover?.allSynchronous || maySync.some((instance) => !isPromotable(instance));
  // Strictness waits for a first standby, or an edit that adds both would block every commit until the clone ends.
  const hasStandby = instances.some((instance) => isPromotable(instance) && isFollowing(observation, instance));
  return {
    instances: instances.map(({ name }) => name),
    diskBytes: sizes.length > 0 ? Math.min(...sizes) : amountOf(cluster.spec.storage.size),
    standbys: needsAll ? Math.max(maySync.length - 1, standbys) : standbys,
    strict: mode === 'strict' && (hasStandby || !store.systemID || store.config?.synchronous_mode_strict !== false),
  };
}

const configFor = memoizeLast(patroniDynamicConfig);
const settingsVersionFor = memoizeLast(settingsVersion);
const isSameConfig = memoizeLast((wanted: object, stored: unknown): boolean => canonical(wanted) === canonical(stored));

export const wantedConfig = memoize((observation: Observation): Record<string, unknown> | undefined => {
  const { cluster, store } = observation;
  return store.accepted && configFor(cluster, store.accepted, topologyOf(observation));
});

export const wantedSettingsVersion = memoize((observation: Observation): string | undefined => {
  const { cluster, store } = observation;
  return store.accepted && settingsVersionFor(cluster, store.accepted, topologyOf(observation));
});

export const isConfigured = memoize((observation: Observation): boolean => {
  const config = wantedConfig(observation);
  return !!config && isSameConfig(config, observation.store.config);
});

export const patroniConfig: Rule<ConfigurePatroni> = (observation) => {
  const config = wantedConfig(observation);
  if (!config || observation.store.unreadable || isConfigured(observation)) return undefined;
  // The pause has a rule of its own, and is not something that the pause holds back.
  if (observation.pause && canonical(config) === canonical(stamped({ ...observation.store.config, pause: undefined })))
    return undefined;
  return { reason: 'Configuring Patroni', command: { type: 'ConfigurePatroni', subject: 'config', config } };
};
