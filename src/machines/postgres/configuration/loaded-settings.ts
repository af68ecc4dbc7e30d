import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { ReloadSettings } from '../../../actors/postgres/patroni/reload-settings.ts';
import { SECOND } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { awaitSlots } from '../checking/slots.ts';
import { leaderOf } from '../members/health.ts';
import type { Rule } from '../types.ts';
import { isConfigured, wantedSettingsVersion } from './patroni-config.ts';

export const TWO_LOOPS_MS = 10 * SECOND;

export const runningMembers = ({ instances }: Observation): Instance[] =>
  instances.filter(({ pod }) => pod?.reachable && pod.member?.state === 'running' && pod.ready);

export const isConfirmed = (observation: Observation): boolean =>
  observation.cluster.status.settingsVersion === wantedSettingsVersion(observation);

/** What it has yet to load. Patroni must also have published any restart that PostgreSQL asks for. */
export function notLoaded(observation: Observation, instance: Instance): Decision | undefined {
  const { probe, member } = instance.pod ?? {};
  const server = probe?.server;
  const isLoaded =
    server?.settingsVersion === wantedSettingsVersion(observation) &&
    server?.pendingRestart.every((name) => member?.pendingRestart[name]);
  return isLoaded
    ? awaitSlots(observation, instance)
    : { reason: `Waiting for ${instance.name} to load the new settings` };
}

/** Members load settings at different moments. Until all have, it is not known who must restart. */
export function awaitSettings(observation: Observation): Decision | undefined {
  if (!observation.store.accepted || (isConfigured(observation) && isConfirmed(observation))) return undefined;
  const waits = runningMembers(observation).flatMap((instance) => notLoaded(observation, instance) ?? []);
  return waits[0] ?? { reason: 'Waiting for the settings to be in force' };
}

/** Members that have yet to start will do so with these settings. Slots, though, only come once they run. */
function isTooEarly(observation: Observation): boolean {
  const { spec, status } = observation.cluster;
  const { open, first } = observation.store.gate;
  if (open) return !leaderOf(observation);
  // After hibernation the first member starts at once, and may have read the settings from before.
  return spec.replication.slots.length > 0 || !!(first && status.systemID);
}

export const confirmSettings: Rule<WriteStatus> = (observation) => {
  if (!isConfigured(observation) || isConfirmed(observation)) return undefined;
  const members = runningMembers(observation);
  if (isTooEarly(observation) || members.some((instance) => notLoaded(observation, instance))) return undefined;
  const changes = { settingsVersion: wantedSettingsVersion(observation) };
  return {
    reason: 'Every instance has loaded the settings',
    command: { type: 'WriteStatus', subject: `settings ${changes.settingsVersion}`, changes },
  };
};

/**
 * Patroni stores settings that come while PostgreSQL is starting, and then never writes them out. They may have been
 * confirmed meanwhile, without that member.
 */
export const reloadLateMembers: Rule<ReloadSettings> = (observation) =>
  runningMembers(observation).flatMap(({ name, pod }): Decision<ReloadSettings>[] => {
    const { at = 0, behindSince = at } = pod?.probe ?? {};
    if (at - behindSince < TWO_LOOPS_MS) return [];
    return [
      {
        reason: `Asking ${name} to load the new settings`,
        command: { type: 'ReloadSettings', subject: name, instance: name },
      },
    ];
  });
