import { type ProbeOutput, probeOutput } from '../api/postgres/contract/commands.ts';
import type { Executor } from '../lib/executor.ts';

export async function runProbe(run: Executor, instance: string, readVolume = false): Promise<ProbeOutput> {
  return probeOutput.parse(JSON.parse(await run(instance, ['howdah-probe', ...(readVolume ? ['--volume'] : [])])));
}
