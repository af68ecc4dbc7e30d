import { z } from 'zod';
import { labels } from '../../api/common/names.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import { POOLER_CONTAINER } from '../../builders/postgres/pods/pooler.ts';
import type { Connection } from '../../kube/connection.ts';
import { execInPod } from '../../kube/exec.ts';
import { listObjects } from '../../kube/read.ts';
import type { Executor } from '../../lib/executor.ts';
import { messageOf } from '../../lib/message.ts';
import { SECOND } from '../../lib/time.ts';
import {
  type Activity,
  type HeavyStatement,
  readActivity,
  readHeavyStatements,
  rootBlockers,
} from '../../postgres/activity.ts';
import { findOwnDatabase } from '../../postgres/own-database.ts';
import { runProbe } from '../../postgres/probe.ts';
import type { Runtime } from '../../runtimes/runtime.ts';

const PATIENCE_MS = 15 * SECOND;

/** It uses only what every image has. */
const SHOW_POOLS = [
  'python3',
  '-c',
  'import json; from howdah.bouncer import console; print(json.dumps(console("SHOW POOLS"), default=str))',
];
const shownPools = z.array(
  z.object({
    database: z.string(),
    user: z.string(),
    cl_active: z.number(),
    cl_waiting: z.number(),
    sv_active: z.number(),
    maxwait: z.number(),
  }),
);

interface Pool {
  pod: string;
  database: string;
  user: string;
  clients: number;
  waiting: number;
  servers: number;
  longestWaitSeconds: number;
}

interface Disk {
  instance: string;
  diskBytes: number;
  usedBytes: number;
  walBytes: number;
  walDisk?: { diskBytes: number; usedBytes: number };
}

export interface ActivityReport extends Partial<Activity> {
  instance: string;
  blockers: ReturnType<typeof rootBlockers>;
  /** Unset without pg_stat_statements. */
  statements?: HeavyStatement[];
  pools: Pool[];
  disks: Disk[];
  /** The parts that could not be read, and why. */
  problems: string[];
}

async function readPools({ config }: Connection, { namespace }: Cluster, pod: string): Promise<Pool[]> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const shown = await execInPod(config, { namespace, pod, container: POOLER_CONTAINER, command: SHOW_POOLS, signal });
  return shownPools
    .parse(JSON.parse(shown))
    .filter(({ database, user }) => database !== 'pgbouncer' && !user.startsWith('howdah_'))
    .map(({ database, user, cl_active, cl_waiting, sv_active, maxwait }) => ({
      pod,
      database,
      user,
      clients: cl_active + cl_waiting,
      waiting: cl_waiting,
      servers: sv_active,
      longestWaitSeconds: maxwait,
    }));
}

async function readDisk(run: Executor, instance: string): Promise<Disk[]> {
  const { diskBytes, usedBytes, walBytes, walDisk } = await runProbe(run, instance);
  return [{ instance, diskBytes, usedBytes, walBytes, walDisk }];
}

async function readStatements(
  run: Executor,
  instance: string,
  cluster: Cluster,
): Promise<ActivityReport['statements']> {
  const home = cluster.spec.databases.find(
    ({ extensions, ensure }) => ensure === 'present' && extensions.some(({ name }) => name === 'pg_stat_statements'),
  );
  return readHeavyStatements(run, instance, home?.name ?? (await findOwnDatabase(run, instance, cluster)));
}

/** A part that fails leaves the others, since this is asked when something is wrong. */
export async function gatherActivity(
  connection: Connection,
  runtime: Runtime,
  cluster: Cluster,
  instance: string,
): Promise<ActivityReport> {
  const problems: string[] = [];
  const part = <T>(what: string, read: (run: Executor) => Promise<T>): Promise<T | undefined> =>
    read(runtime.executor(AbortSignal.timeout(PATIENCE_MS))).catch((error: unknown) => {
      problems.push(`Could not read ${what}: ${messageOf(error)}`);
      return undefined;
    });
  const each = async <T>(
    names: string[],
    what: string,
    read: (run: Executor, name: string) => Promise<T[]>,
  ): Promise<T[]> =>
    (await Promise.all(names.map((name) => part(`${what} of ${name}`, (run) => read(run, name))))).flatMap(
      (found) => found ?? [],
    );

  // One at a time, since the server may have few connections to spare.
  const activity = await part(`the sessions of ${instance}`, (run) => readActivity(run, instance));
  const statements = activity && (await part('the statements', (run) => readStatements(run, instance, cluster)));
  const selector = `${labels.cluster}=${cluster.name},${labels.pooler}`;
  const poolers =
    cluster.spec.poolers.length > 0
      ? await part('the poolers', () => listObjects(connection, 'Pod', cluster.namespace, selector))
      : [];
  const running = (poolers ?? []).flatMap(({ metadata, status }) => (status?.phase === 'Running' ? metadata.name : []));
  const [pools, disks] = await Promise.all([
    each(running, 'the pools', (_, pod) => readPools(connection, cluster, pod)),
    each(
      (cluster.status.instances ?? []).map(({ name }) => name),
      'the disk',
      readDisk,
    ),
  ]);
  return {
    instance,
    ...activity,
    blockers: rootBlockers(activity?.sessions ?? []),
    statements,
    pools,
    disks,
    problems,
  };
}
