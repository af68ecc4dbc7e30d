import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { Command, Option } from 'commander';
import type { CommonResource } from '../api/common/cluster.ts';
import { customKinds } from '../api/operator/custom-kinds.ts';
import { OPERATOR } from '../api/operator/names.ts';
import type { ClusterResource } from '../api/postgres/cluster.ts';
import { engines } from '../engines/engines.ts';
import { Connection, defaultKubeConfig, hasStatus, usable } from '../kube/connection.ts';
import { getObject } from '../kube/read.ts';
import { shellWord } from '../lib/shell.ts';
import { plain } from './terminal.ts';

export interface KubeOptions {
  namespace?: string;
  context?: string;
  kubeconfig?: string;
  output?: 'json';
}

export const outputOption = (): Option =>
  new Option('-o, --output <format>', 'print for a program to read').choices(['json']);

export const operatorNamespaceOption = (): Option =>
  new Option('--operator-namespace <name>', 'where the operator runs').default(OPERATOR.namespace);

/** A command with kubectl's flags. */
export function kubeCommand(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .option('-n, --namespace <name>', "default: the context's")
    .option('--context <name>', 'the kubeconfig context to use')
    .option('--kubeconfig <path>', 'default: $KUBECONFIG, or ~/.kube/config');
}

/** As in kubectl, the first file to name a thing wins, and one that is missing is passed over. The client differs. */
function merged(paths: string[]): KubeConfig {
  const files = paths.map((path) => {
    const file = new KubeConfig();
    file.loadFromFile(path);
    return file;
  });
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: files.flatMap(({ clusters }) => clusters),
    users: files.flatMap(({ users }) => users),
    contexts: files.flatMap(({ contexts }) => contexts),
    currentContext: files.find(({ currentContext }) => currentContext)?.currentContext,
  });
  return config;
}

function configOf({ kubeconfig, context }: KubeOptions): KubeConfig {
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const config =
    kubeconfig || listed.length > 0
      ? merged(kubeconfig ? [kubeconfig] : listed.filter(existsSync))
      : defaultKubeConfig();
  if (context && !config.getContextObject(context)) throw new Error(`the kubeconfig has no context ${context}`);
  if (context) config.setCurrentContext(context);
  return usable(config);
}

/** One run of a command against one namespace. */
export class Session {
  readonly connection: Connection;
  readonly namespace: string;
  /** For a command that is printed to be pasted, and must reach the same place. */
  readonly flags: string;
  readonly #json: boolean;

  constructor(options: KubeOptions) {
    const config = configOf(options);
    this.connection = new Connection(config);
    this.namespace = options.namespace ?? config.getContextObject(config.getCurrentContext())?.namespace ?? 'default';
    const chosen = Object.entries({ context: options.context, kubeconfig: options.kubeconfig });
    const more = chosen.flatMap(([flag, value]) => (value ? `--${flag} ${shellWord(value)}` : []));
    this.flags = [`-n ${this.namespace}`, ...more].join(' ');
    this.#json = options.output === 'json';
  }

  async cluster(name: string): Promise<ClusterResource> {
    const found = await getObject(this.connection, { kind: 'PostgresCluster', namespace: this.namespace, name });
    if (!found) throw new Error(`there is no cluster ${name} in the namespace ${this.namespace}`);
    return found;
  }

  group(name: string): Promise<CommonResource> {
    return this.anyCluster(`rf/${name.replace(/^rf\//, '')}`);
  }

  /** A bare name is a PostgresCluster's before it is a RedisFailover's. `rf/NAME` says which, as in kubectl. */
  async anyCluster(named: string): Promise<CommonResource> {
    const [name = '', prefix] = named.split('/', 2).reverse();
    const meant = customKinds.find(({ kind, plural, shortName }) =>
      [kind.toLowerCase(), plural, shortName].includes(prefix ?? ''),
    );
    for (const {
      names: { kind },
    } of engines.filter(({ names }) => !prefix || names.kind === meant?.kind)) {
      const found = await getObject(this.connection, { kind, namespace: this.namespace, name });
      if (found) return found;
    }
    throw new Error(`there is no cluster ${named} in the namespace ${this.namespace}`);
  }

  /** For a command that can lose data, which must not guess. */
  async onlyCluster(named: string): Promise<CommonResource> {
    const found = await this.anyCluster(named);
    const others = named.includes('/') ? [] : engines.filter(({ names }) => names.kind !== found.kind);
    for (const {
      names: { kind },
    } of others) {
      const other = await getObject(this.connection, { kind, namespace: this.namespace, name: named }).catch(
        (error: unknown) => {
          if (!hasStatus(error, 403)) throw error;
        },
      );
      if (other)
        throw new Error(
          `${named} is both a ${found.kind} and a ${kind}: write ${found.kind.toLowerCase()}/${named} or ${kind.toLowerCase()}/${named}`,
        );
    }
    return found;
  }

  /** The result, on standard output. */
  print(value: unknown, text: string): void {
    console.log(this.#json ? JSON.stringify(value, null, 2) : plain(text));
  }
}
