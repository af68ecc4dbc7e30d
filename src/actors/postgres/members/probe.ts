import { canonical } from '../../../lib/digest.ts';
import { runProbe } from '../../../postgres/probe.ts';
import { type Command, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type Probe = Command<'Probe', { instance: string; readVolume: boolean }>;

export const Probe: Actor<Probe> = {
  type: 'Probe',
  run: async ({ instance, readVolume }, { observation, run }) => {
    const pod = observation.instances.find(({ name }) => name === instance)?.pod;
    if (!pod) return retry(`${instance} has no pod`);
    const found = await runProbe(run, instance, readVolume);
    const [before, at] = [pod.probe, Date.now()];
    const isUnchanged = before && !before.busy && !found.busy && canonical(before.volume) === canonical(found.volume);
    const unchangedSince = isUnchanged ? before.unchangedSince : at;
    const isBehind = found.server && found.server.settingsVersion !== observation.store.settingsVersion;
    const behindSince = isBehind ? (before?.behindSince ?? at) : undefined;
    return {
      result: 'done',
      probed: { instance, probe: { ...found, at, unchangedSince, behindSince, podUID: pod.object.metadata.uid } },
    };
  },
};
