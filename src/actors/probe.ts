import { canonical } from '../api/digest.ts';
import { probeOutput } from '../api/probe.ts';
import { type Actor, retry } from './actor.ts';

export const probe: Actor<'Probe'> = async ({ instance, readVolume }, { observation, run }) => {
  const process = observation.instances.find(({ name }) => name === instance)?.process;
  if (!process) return retry(`${instance} has no pod`);
  const found = probeOutput.parse(
    JSON.parse(await run(instance, ['howdah-probe', ...(readVolume ? ['--volume'] : [])])),
  );
  const [before, at] = [process.probe, Date.now()];
  const isUnchanged = before && !before.busy && !found.busy && canonical(before.volume) === canonical(found.volume);
  const unchangedSince = isUnchanged ? before.unchangedSince : at;
  return {
    result: 'done',
    probed: { instance, probe: { ...found, at, unchangedSince, podUID: process.object.metadata.uid } },
  };
};
