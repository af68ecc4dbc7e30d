import { canonical } from '../../../lib/digest.ts';
import { measureData, runProbe } from '../../../postgres/probe.ts';
import { type Command, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type Probe = Command<'Probe', { instance: string; readVolume: boolean; measure: boolean }>;

export const Probe: Actor<Probe> = {
  type: 'Probe',
  run: async ({ instance, readVolume, measure }, { observation, run }) => {
    const pod = observation.instances.find(({ name }) => name === instance)?.pod;
    if (!pod) return retry(`${instance} has no pod`);
    const found = await runProbe(run, instance, readVolume);
    const [before, at] = [pod.probe, Date.now()];
    const isUnchanged = before && !before.busy && !found.busy && canonical(before.volume) === canonical(found.volume);
    const unchangedSince = isUnchanged ? before.unchangedSince : at;
    const isBehind = found.server && found.server.settingsVersion !== observation.store.settingsVersion;
    const behindSince = isBehind ? (before?.behindSince ?? at) : undefined;
    const silentSince = !found.server && pod.member?.state === 'running' ? (before?.silentSince ?? at) : undefined;
    const dataBytes = measure ? await measureData(run, instance) : undefined;
    const probe = {
      ...found,
      at,
      unchangedSince,
      behindSince,
      silentSince,
      dataBytes,
      mostUsedBefore: before && Math.max(before.usedBytes, before.mostUsedBefore ?? 0),
      podUID: pod.object.metadata.uid,
    };
    return { result: 'done', probed: { instance, probe } };
  },
};
