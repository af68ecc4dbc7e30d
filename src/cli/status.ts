import type { Command } from 'commander';
import { queueOf } from '../api/common/run.ts';
import type { ClusterResource } from '../api/postgres/cluster.ts';
import { POSTGRES } from '../api/postgres/names.ts';
import type { Operation } from '../api/postgres/operation.ts';
import { REDIS } from '../api/redis/names.ts';
import { engineFor } from '../engines/engines.ts';
import { Connection, hasStatus } from '../kube/connection.ts';
import { listObjects } from '../kube/read.ts';
import { describeBytes, MiB } from '../lib/quantity.ts';
import { type KubeOptions, kubeCommand, outputOption, Session } from './session.ts';
import { table } from './terminal.ts';
import { readUsage, type Usage } from './usage.ts';

function stepOf({ status, metadata }: ClusterResource): string {
  if (!status?.state) return 'The operator has not seen it yet';
  return status.observedGeneration === metadata.generation
    ? (status.step ?? '')
    : `The operator has not seen the last edit yet. Before it: ${status.step}`;
}

function describeLag(bytes?: number): string {
  if (bytes === undefined) return '-';
  return bytes < MiB ? `${bytes} B` : describeBytes(bytes);
}

function overview(clusters: ClusterResource[], withNamespace: boolean): string {
  const rows = clusters.map((cluster) => {
    const { metadata, status = {} } = cluster;
    return [
      metadata.namespace ?? '',
      cluster.kind === REDIS.kind ? `rf/${metadata.name}` : metadata.name,
      status.state ?? '-',
      status.readyInstances ?? '-',
      status.primary ?? '-',
      stepOf(cluster),
    ];
  });
  return table(
    [['NAMESPACE', 'NAME', 'STATE', 'READY', 'PRIMARY', 'STEP'], ...rows].map((row) =>
      row.slice(withNamespace ? 0 : 1),
    ),
  );
}

/** Conditions and operations often give the step as their reason. */
function eachOnce(...said: string[]): (message?: string) => string {
  return (message = '') => {
    const isRepeat = !!message && said.some((earlier) => earlier === message || earlier.endsWith(`: ${message}`));
    said.push(message);
    return isRepeat ? 'As above' : message;
  };
}

function details(cluster: ClusterResource, queue: Operation[], usage?: Map<string, Usage>): string {
  const { metadata, status = {} } = cluster;
  const once = eachOnce(stepOf(cluster));
  const usageOf = ({ disk = '-', connections = '-' }: Usage = {}): string[] => (usage ? [disk, connections] : []);
  const sections: [string[], string[][]][] = [
    [
      ['INSTANCE', 'ROLE', 'READY', 'LAG', ...(usage ? ['DISK', 'CONNECTIONS'] : [])],
      (status.instances ?? []).map(({ name, role, ready, lagBytes }) => [
        name,
        role,
        ready ? 'yes' : 'no',
        describeLag(role === 'primary' ? status.standby?.lagBytes : lagBytes),
        ...usageOf(usage?.get(name)),
      ]),
    ],
    [
      ['IMPORT', 'TABLES COPIED', 'STREAMING', 'LAG', 'WAL HELD'],
      (status.import?.databases ?? []).map(({ name, tables, tablesCopied, isStreaming, lagBytes, heldBytes }) => [
        name,
        tables === undefined ? '-' : `${tablesCopied}/${tables}`,
        isStreaming ? 'yes' : 'no',
        describeLag(lagBytes),
        describeLag(heldBytes),
      ]),
    ],
    [
      ['CONDITION', 'HOLDS', 'WHY'],
      (status.conditions ?? []).map(({ type, status: holds, message }) => [
        type,
        holds === 'True' ? 'yes' : 'no',
        once(message),
      ]),
    ],
    [
      ['OPERATION', 'TYPE', 'PHASE', 'MESSAGE'],
      queue.map((each) => [each.metadata.name, each.spec.type, each.status?.phase ?? '-', once(each.status?.message)]),
    ],
  ];
  const tables = sections.filter(([, rows]) => rows.length > 0).map(([head, rows]) => table([head, ...rows]));
  return [`${metadata.namespace}/${metadata.name} is ${status.state ?? 'new'}: ${stepOf(cluster)}`, ...tables].join(
    '\n\n',
  );
}

/** Redis's CRDs may not be installed, and a role that is older than they are does not cover them. */
async function listClusters(connection: Connection, namespace?: string): Promise<ClusterResource[]> {
  const groups = listObjects(connection, REDIS.kind, namespace).catch((error: unknown) => {
    if (!hasStatus(error, 403, 404)) throw error;
    return [];
  });
  return (await Promise.all([listObjects(connection, POSTGRES.kind, namespace), groups])).flat();
}

async function showStatus(name: string | undefined, options: KubeOptions & { allNamespaces?: boolean }): Promise<void> {
  const session = new Session(options);
  const { connection, namespace } = session;
  if (name && options.allNamespaces) throw new Error('give a cluster or --all-namespaces, not both');
  if (name) {
    const cluster = await session.anyCluster(name);
    const operations = await listObjects(connection, engineFor(cluster.kind).names.runKinds[0], namespace);
    const usage = cluster.kind === POSTGRES.kind && !options.output ? await readUsage(session, cluster) : undefined;
    return session.print(
      cluster,
      details(
        cluster,
        queueOf(operations as Operation[]).filter(({ spec }) => spec.cluster === cluster.metadata.name),
        usage,
      ),
    );
  }
  const items = await listClusters(connection, options.allNamespaces ? undefined : namespace);
  const none = `There is no cluster in ${options.allNamespaces ? 'any namespace' : `the namespace ${namespace}`}`;
  session.print(
    { apiVersion: 'v1', kind: 'List', items },
    items.length > 0 ? overview(items, !!options.allNamespaces) : none,
  );
}

export function statusCommand(): Command {
  return kubeCommand('status', 'say what a cluster is doing, or list them')
    .argument('[cluster]')
    .option('-A, --all-namespaces', 'list those of every namespace')
    .addOption(outputOption())
    .action(showStatus);
}
