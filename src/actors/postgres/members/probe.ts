import type { ProbeOutput } from '../../../api/postgres/contract/commands.ts';
import { canonical } from '../../../lib/digest.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { ProbeResult } from '../../../observe/postgres/probe.ts';
import { measureData, runProbe } from '../../../postgres/probe.ts';
import { type Command, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type Probe = Command<'Probe', { instance: string; readVolume: boolean; measure: boolean }>;

function progressOf(
  { instances }: Observation,
  before: ProbeResult | undefined,
  found: ProbeOutput,
  at: number,
): Pick<ProbeResult, 'unchangedSince' | 'replaying'> {
  // A server that lacks a segment goes back to the one before it, again and again.
  const isAtWork = found.busy || (found.replaying ?? '') > (before?.replaying ?? '');
  if (!before || before.busy || isAtWork) return { unchangedSince: at, replaying: found.replaying };
  const isRewindHeldBack = instances.some(({ pod }) => pod?.ready && pod.member?.awaitsFirstCheckpoint);
  const isUnchanged = !isRewindHeldBack && canonical(before.volume) === canonical(found.volume);
  return { unchangedSince: isUnchanged ? before.unchangedSince : at, replaying: before.replaying };
}

export const Probe: Actor<Probe> = {
  type: 'Probe',
  run: async ({ instance, readVolume, measure }, { observation, run }) => {
    const pod = observation.instances.find(({ name }) => name === instance)?.pod;
    if (!pod) return retry(`${instance} has no pod`);
    const found = await runProbe(run, instance, readVolume);
    const [before, at] = [pod.probe, Date.now()];
    const isBehind = found.server && found.server.settingsVersion !== observation.store.settingsVersion;
    const behindSince = isBehind ? (before?.behindSince ?? at) : undefined;
    const silentSince = !found.server && pod.member?.state === 'running' ? (before?.silentSince ?? at) : undefined;
    const dataBytes = measure ? await measureData(run, instance) : undefined;
    const probe = {
      ...found,
      at,
      ...progressOf(observation, before, found, at),
      behindSince,
      silentSince,
      dataBytes,
      mostUsedBefore: before && Math.max(before.usedBytes, before.mostUsedBefore ?? 0),
      podUID: pod.object.metadata.uid,
    };
    return { result: 'done', probed: { instance, probe } };
  },
};
