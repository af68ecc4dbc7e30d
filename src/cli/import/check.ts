import type { Command } from 'commander';
import { readConnection } from '../../actors/postgres/user-secrets.ts';
import { addressOf, type Live } from '../../api/common/objects.ts';
import { settingsSchema } from '../../api/operator/settings.ts';
import type { Cluster, ClusterResource } from '../../api/postgres/cluster.ts';
import { importFindings, type ImportFindings } from '../../api/postgres/contract/import.ts';
import { CONTAINER, POSTGRES } from '../../api/postgres/names.ts';
import { followSettingsOf } from '../../builders/postgres/import.ts';
import { importCheckPod } from '../../builders/postgres/pods/import-check-pod.ts';
import type { Kube } from '../../kube/client.ts';
import { collectionPath, objectPath } from '../../kube/connection.ts';
import { execInPod } from '../../kube/exec.ts';
import { getObject } from '../../kube/read.ts';
import { MINUTE } from '../../lib/time.ts';
import { clusterOf } from '../../observe/postgres/observe.ts';
import { follow } from '../follow.ts';
import { operatorSettings } from '../operator-settings.ts';
import { kubeCommand, type KubeOptions, operatorNamespaceOption, outputOption, Session } from '../session.ts';
import { check, describeProblems, filesOption } from '../validate.ts';
import { withRuntime } from '../with-runtime.ts';

type Options = KubeOptions & { filename?: string[]; operatorNamespace: string };

const COMMAND = ['howdah-import', 'check'];
const DEADLINE_MS = 10 * MINUTE;

async function clusterIn(files: string[], { namespace }: Session): Promise<ClusterResource> {
  const { ours, problems } = await check(files);
  if (problems.length > 0) throw new Error(`the manifests are not valid:\n${describeProblems(problems)}`);
  const [found, another] = ours.map(({ value }) => value).filter(({ kind }) => kind === POSTGRES.kind);
  if (!found || another) throw new Error(`${files.join(', ')} must have exactly one PostgresCluster`);
  return { ...found, metadata: { namespace, ...(found.metadata as object), uid: 'new' } } as ClusterResource;
}

async function requestOf({ connection }: Session, cluster: Cluster): Promise<string> {
  const { connectionSecret, databases } = cluster.spec.source?.import ?? {};
  if (!connectionSecret) throw new Error(`${cluster.name} has no source.import.connectionSecret`);
  const kube = { get: ((address) => getObject(connection, address)) as Kube['get'] };
  const login = await readConnection({ kube, observation: { cluster } }, connectionSecret);
  return JSON.stringify({ connection: login, databases, follow: followSettingsOf(cluster) });
}

async function inOwnPod({ connection }: Session, cluster: Cluster, stdin: string): Promise<string> {
  const { namespace } = cluster;
  const body = importCheckPod(cluster);
  const pod = await connection.json<Live<'Pod'>>({ method: 'POST', path: collectionPath('Pod', namespace), body });
  const path = objectPath(addressOf(pod));
  try {
    await follow(
      () => connection.json<Live<'Pod'>>({ path }),
      ({ status }) => {
        const why = status?.containerStatuses?.[0]?.state?.waiting ?? status?.conditions?.[0];
        const step = `Starting the pod ${pod.metadata.name}${why?.message ? `: ${why.message}` : ''}`;
        return { step, done: status?.phase !== 'Pending' };
      },
      { wait: true, timeout: DEADLINE_MS },
    );
    const target = { namespace, pod: pod.metadata.name, container: CONTAINER };
    const signal = AbortSignal.timeout(DEADLINE_MS);
    return await execInPod(connection.config, { ...target, command: COMMAND, stdin, signal });
  } finally {
    await connection.json({ method: 'DELETE', path });
  }
}

function describeFindings({ databases, obstacles, warnings }: ImportFindings): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [title, ...lines.map((line) => `  - ${line}.`)] : [];
  const verdict = obstacles.length > 0 ? [] : [`Nothing is in the way of following ${databases.join(', ')}.`];
  return [...section('In the way:', obstacles), ...section('To know:', warnings), ...verdict].join('\n');
}

async function checkSource(name: string | undefined, options: Options): Promise<void> {
  if (!name === !options.filename) throw new Error('give either a cluster or --filename');
  const session = new Session(options);
  const resource = name ? await session.cluster(name) : await clusterIn(options.filename ?? [], session);
  const settings = await operatorSettings(session.connection, options.operatorNamespace);
  const { cluster } = clusterOf(resource, settings ?? settingsSchema.parse({}));
  const stdin = await requestOf(session, cluster);
  const instance = cluster.status.primary ?? cluster.status.source?.instance;
  const said = await (instance
    ? withRuntime(session, resource, (runtime) =>
        runtime.executor(AbortSignal.timeout(DEADLINE_MS))(instance, COMMAND, stdin),
      )
    : inOwnPod(session, cluster, stdin));
  const findings = importFindings.parse(JSON.parse(said));
  session.print(findings, describeFindings(findings));
  if (findings.obstacles.length > 0) process.exitCode = 1;
}

export function checkCommand(): Command {
  return kubeCommand('check', 'say what is in the way of following a source, and change nothing there')
    .argument('[cluster]')
    .addOption(filesOption().makeOptionMandatory(false))
    .addOption(operatorNamespaceOption())
    .addOption(outputOption())
    .action(checkSource);
}
