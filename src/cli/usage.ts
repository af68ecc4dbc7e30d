import { setTimeout as sleep } from 'node:timers/promises';
import type { ClusterResource } from '../api/postgres/cluster.ts';
import type { Executor } from '../lib/executor.ts';
import { describeBytes } from '../lib/quantity.ts';
import { SECOND } from '../lib/time.ts';
import { readConnections } from '../postgres/activity.ts';
import { runProbe } from '../postgres/probe.ts';
import { instancesOf } from './instances.ts';
import type { Session } from './session.ts';
import { withRuntime } from './with-runtime.ts';

const PATIENCE_MS = 8 * SECOND;

export type Usage = Partial<Record<'disk' | 'connections', string>>;

export const describeDiskUse = ({ usedBytes, diskBytes }: { usedBytes: number; diskBytes: number }): string =>
  `${Math.round((100 * usedBytes) / diskBytes)}% of ${describeBytes(diskBytes)}`;

async function measure(run: Executor, instance: string, usage: Usage): Promise<void> {
  const { walDisk, ...disk } = await runProbe(run, instance);
  usage.disk = `${describeDiskUse(disk)}${walDisk ? `, WAL ${describeDiskUse(walDisk)}` : ''}`;
  const { used, limit } = await readConnections(run, instance);
  usage.connections = `${used}/${limit}`;
}

/** As much as the instances tell in time. Whoever may read a cluster may not be allowed to run anything in it. */
export async function readUsage(session: Session, resource: ClusterResource): Promise<Map<string, Usage>> {
  const found = new Map(instancesOf(resource).map((name): [string, Usage] => [name, {}]));
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const reading = withRuntime(session, resource, (runtime) =>
    Promise.allSettled([...found].map(([name, usage]) => measure(runtime.executor(signal), name, usage))),
  );
  await Promise.race([reading.catch(() => undefined), sleep(PATIENCE_MS, undefined, { ref: false })]);
  return found;
}
