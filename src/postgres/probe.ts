import type { Executor } from '../api/executor.ts';
import { type ProbeOutput, probeOutput } from '../api/probe.ts';

export async function runProbe(run: Executor, instance: string, readVolume = false): Promise<ProbeOutput> {
  return probeOutput.parse(JSON.parse(await run(instance, ['howdah-probe', ...(readVolume ? ['--volume'] : [])])));
}
