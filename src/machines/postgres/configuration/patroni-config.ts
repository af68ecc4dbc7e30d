import type { AcceptSettings } from '../../../actors/postgres/patroni/accept-settings.ts';
import type { ConfigurePatroni } from '../../../actors/postgres/patroni/configure-patroni.ts';
import { claimNamesOf, type Live } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { imageOf } from '../../../api/postgres/versions.ts';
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
import type { Volume } from '../../../observe/common/instance.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { isPromotable } from '../../common/members.ts';
import { isFollowing, isUp, leaderOf } from '../members/health.ts';
import { isStale } from '../resources/workloads.ts';
import type { Rule } from '../types.ts';
import { unpreparedSlots } from './new-slots.ts';

const hasStore = (observation: Observation): boolean =>
  !!childOf(observation, 'ConfigMap', names.store(observation.cluster.name, 'config'));

/** Tells apart the images that settings may be tried on. A stale pod has an earlier one. */
function trialImage(observation: Observation): string | undefined {
  const instance = trialInstance(observation);
  return instance && `${isStale(observation, instance) ? 'before ' : ''}${imageOf(observation.cluster)}`;
}

export function areSettingsAccepted(observation: Observation): boolean {
  const { cluster, store } = observation;
  const { image } = store.accepted?.lacking ?? {};
  if (image && image !== (trialImage(observation) ?? image)) return false;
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
  const { cluster, store } = observation;
  // The old version may need other settings to start again.
  const mustWait = isCuttingOver(cluster.status) && cluster.status.upgrade?.stage !== 'returning';
  if (!hasStore(observation) || areSettingsAccepted(observation) || mustWait) return undefined;
  const settings = userSettings(cluster.spec, store.accepted);
  const isDefault = !settings.lacking && settings.hba.length === 0 && Object.keys(settings.parameters).length === 0;
  const trialOn = isDefault ? undefined : trialInstance(observation)?.name;
  if (!isDefault && !trialOn) return undefined;
  return {
    reason: 'Checking the parameters and hba',
    command: {
      type: 'AcceptSettings',
      subject: `settings ${cluster.spec.version}`,
      trialOn,
      image: trialImage(observation) ?? '',
    },
  };
};

/** Failover is turned off only once commits wait for a standby, if there is one that they could wait for. */
function cutOverOf({ cluster: { status }, store, instances }: Observation): Topology['cutOver'] {
  if (!isCuttingOver(status)) return undefined;
  const isSynchronous =
    store.syncStandbys.length > 0 || (!!store.syncLeader && instances.filter(isPromotable).length < 2);
  return { isPaused: status.upgrade?.stage === 'stopping' && (isSynchronous || !!store.config?.pause) };
}

/** WAL's limits are shares of a volume that also holds the data. Of its own volume it may take this much more. */
const OWN_VOLUME_FACTOR = 2.5;

function walRoomOf({ volume, walVolume, pod }: Instance): number | undefined {
  const sizeOf = (of?: Volume): number | undefined =>
    of?.capacityBytes && Math.min(of.requestedBytes, of.capacityBytes);
  const [own, shared] = [(sizeOf(walVolume) ?? 0) * OWN_VOLUME_FACTOR, sizeOf(volume) ?? 0];
  // The WAL only moves when a pod starts with its volume, which may wait for a window.
  const hasMoved = !pod || claimNamesOf((pod.object as Live<'Pod'>).spec).includes(walVolume?.name ?? '');
  return (own && (hasMoved || own < shared) ? own : shared) || undefined;
}

function topologyOf(observation: Observation): Topology {
  const { cluster, instances, store } = observation;
  const { mode, standbys } = cluster.spec.replication;
  const sizes = instances.filter(isPromotable).flatMap((instance) => walRoomOf(instance) ?? []);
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
    cutOver: cutOverOf(observation),
    unpreparedSlots: unpreparedSlots(observation).map(({ name }) => name),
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

/** Its loss is then the only sign that the new version may have been promoted, so the upgrade must see it first. */
function isLostInCutOver({ cluster, store }: Observation): boolean {
  const { stage = '', isUnconverted } = cluster.status.upgrade ?? {};
  return !store.config && !isUnconverted && ['upgrading', 'starting', 'undoing'].includes(stage);
}

export const patroniConfig: Rule<ConfigurePatroni> = (observation) => {
  const config = wantedConfig(observation);
  if (!config || observation.store.unreadable || isConfigured(observation) || isLostInCutOver(observation))
    return undefined;
  // The pause has a rule of its own, and is not something that the pause holds back.
  if (observation.pause && canonical(config) === canonical(stamped({ ...observation.store.config, pause: undefined })))
    return undefined;
  return { reason: 'Configuring Patroni', command: { type: 'ConfigurePatroni', subject: 'config', config } };
};
