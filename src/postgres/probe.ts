import { type ProbeOutput, probeOutput } from '../api/postgres/contract/commands.ts';
import { paths } from '../api/postgres/names.ts';
import type { Executor } from '../lib/executor.ts';

/** Files come and go meanwhile, for which du fails. */
export async function measureData(run: Executor, instance: string): Promise<number> {
  return Number.parseInt(await run(instance, ['sh', '-c', `du -sxB1 ${paths.data} 2>/dev/null; true`]), 10);
}

export async function runProbe(run: Executor, instance: string, readVolume = false): Promise<ProbeOutput> {
  return probeOutput.parse(JSON.parse(await run(instance, ['howdah-probe', ...(readVolume ? ['--volume'] : [])])));
}

const FIND_RECOVERY = "grep -lszxE '(.*/)?pg_rewind|--single' /proc/[0-9]*/cmdline; true";

/** In a rewind, or the crash recovery before one. Unlike a probe, this answers whatever state the volume is in. */
export async function isRecovering(run: Executor, instance: string): Promise<boolean> {
  return (await run(instance, ['sh', '-c', FIND_RECOVERY])).trim() !== '';
}
