import { type ProbeOutput, probeOutput } from '../api/contract/commands.ts';
import type { Executor } from '../api/executor.ts';

export async function runProbe(run: Executor, instance: string, readVolume = false): Promise<ProbeOutput> {
  return probeOutput.parse(JSON.parse(await run(instance, ['howdah-probe', ...(readVolume ? ['--volume'] : [])])));
}
