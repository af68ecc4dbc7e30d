import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type CommonResource, uniqueNameOf } from '../../api/common/cluster.ts';
import { CHILD_KINDS, type Kind, type Live, type LiveObject } from '../../api/common/objects.ts';
import { isRun } from '../../api/common/run.ts';
import { engineFor } from '../../engines/engines.ts';
import { objectPath } from '../../kube/connection.ts';
import { getObject, listObjects } from '../../kube/read.ts';
import { messageOf } from '../../lib/message.ts';
import { MINUTE } from '../../lib/time.ts';
import type { Runtime } from '../../runtimes/runtime.ts';
import { forwardVisualizer, leaderPod } from '../forwarding.ts';
import type { Session } from '../session.ts';
import { withRuntime } from '../with-runtime.ts';
import { secretsNamedIn } from './redaction.ts';

const LOG_LINES = 5000;
/** The operator's log is shared by all clusters. */
const OPERATOR_LOG_LINES = 50_000;

/** Collects the files of a report. A part that cannot be had is noted, since a report is wanted when things are broken. */
export class Gathering {
  /** Texts, or objects that are to be written as YAML. */
  readonly files = new Map<string, unknown>();
  /** They are read only so that what they hold can be taken out of the rest. */
  readonly secrets: Live<'Secret'>[] = [];
  /** Their variables and arguments, to which a webhook may have added a secret. */
  readonly containers: unknown[] = [];
  readonly missing: string[] = [];
  readonly #session: Session;
  readonly #resource: CommonResource;

  constructor(session: Session, resource: CommonResource) {
    this.#session = session;
    this.#resource = resource;
  }

  async all(operatorNamespace: string): Promise<void> {
    const objects = await this.#objects();
    await Promise.all([
      this.#usersSecrets(objects),
      this.#events(objects),
      ...objects.filter(({ kind }) => kind === 'Pod').map((pod) => this.#podLogs(pod)),
      this.#attempt('the instances', () =>
        withRuntime(this.#session, this.#resource, (runtime) => this.#instances(runtime)),
      ),
      this.#add('timeline.yaml', () => this.#timeline(operatorNamespace)),
      this.#add('logs/operator.log', () => this.#operatorLog(operatorNamespace)),
    ]);
  }

  #attempt<T>(what: string, read: () => Promise<T>): Promise<T | undefined> {
    return read().catch((error: unknown) => void this.missing.push(`${what}: ${messageOf(error)}`));
  }

  async #add(file: string, read: () => Promise<unknown>): Promise<void> {
    const content = await this.#attempt(file, read);
    if (content !== undefined) this.files.set(file, content);
  }

  async #list(kind: Kind, selector?: string): Promise<LiveObject[]> {
    const { connection, namespace } = this.#session;
    return (await this.#attempt(`the ${kind} objects`, () => listObjects(connection, kind, namespace, selector))) ?? [];
  }

  get #key(): string {
    const { kind, metadata } = this.#resource;
    return `${metadata.namespace}/${uniqueNameOf({ name: metadata.name, engine: engineFor(kind).names })}`;
  }

  async #objects(): Promise<LiveObject[]> {
    const [{ label, runKinds }, { name }] = [engineFor(this.#resource.kind).names, this.#resource.metadata];
    const lists = await Promise.all([
      ...CHILD_KINDS.map((kind) => this.#list(kind, `${label}=${name}`)),
      ...runKinds.map((kind) => this.#list(kind)),
    ]);
    const objects = [this.#resource, ...lists.flat().filter((each) => !isRun(each) || each.spec.cluster === name)];
    for (const object of objects) {
      const { apiVersion, kind, metadata } = object;
      const { data, ...rest } = object as Live<'Secret'>;
      if (kind === 'Secret') this.secrets.push(object);
      const pod = (kind === 'Pod' ? object : (object as Live<'StatefulSet'>).spec?.template) as Live<'Pod'> | undefined;
      for (const { env, command, args } of [...(pod?.spec?.containers ?? []), ...(pod?.spec?.initContainers ?? [])])
        this.containers.push({ env, command, args });
      // Another tool may have copied a Secret's data into an annotation.
      const marks = Object.entries(metadata.annotations ?? {}).filter(
        ([key]) => kind !== 'Secret' || key.startsWith('howdah.dev/'),
      );
      this.files.set(`objects/${kind}/${metadata.name}.yaml`, {
        ...rest,
        apiVersion,
        metadata: { ...metadata, annotations: Object.fromEntries(marks), managedFields: undefined },
        ...(kind === 'Secret' ? { keys: Object.keys(data ?? {}) } : { data }),
      });
    }
    return objects;
  }

  async #usersSecrets(objects: LiveObject[]): Promise<void> {
    const { connection, namespace } = this.#session;
    const named = new Set(secretsNamedIn(objects.filter(({ kind }) => kind !== 'Secret').map(({ spec }) => spec)));
    for (const name of [...named].filter((each) => !this.secrets.some(({ metadata }) => metadata.name === each))) {
      const secret = await this.#attempt(`the Secret ${name}`, () =>
        getObject(connection, { kind: 'Secret', namespace, name }),
      );
      if (secret) this.secrets.push(secret);
    }
  }

  /** By name too, for pods that have since been replaced. */
  async #events(objects: LiveObject[]): Promise<void> {
    type Event = LiveObject &
      Record<'type' | 'reason' | 'message' | 'lastTimestamp' | 'eventTime', string> & {
        involvedObject: { kind: string; name: string };
      };
    const events = ((await this.#list('Event')) as Event[])
      .filter(({ involvedObject: about }) =>
        objects.some(({ kind, metadata }) => kind === about.kind && metadata.name === about.name),
      )
      .map(({ lastTimestamp, eventTime, type, involvedObject: about, reason, message }) =>
        [lastTimestamp ?? eventTime, type, `${about.kind}/${about.name}`, reason, message].join(' '),
      );
    this.files.set('events.txt', `${events.sort().join('\n')}\n`);
  }

  async #log(namespace: string | undefined, name: string, query: Record<string, string>): Promise<string> {
    const path = `${objectPath({ kind: 'Pod', namespace, name })}/log`;
    return text(await this.#session.connection.open({ path, query }));
  }

  async #podLogs({ metadata: { namespace, name }, status }: Live<'Pod'>): Promise<void> {
    for (const { name: container, restartCount } of status?.containerStatuses ?? []) {
      const query = { container, tailLines: `${LOG_LINES}` };
      await this.#add(`logs/${name}/${container}.log`, () => this.#log(namespace, name, query));
      if (restartCount > 0)
        await this.#add(`logs/${name}/${container}.previous.log`, () =>
          this.#log(namespace, name, { ...query, previous: 'true' }),
        );
    }
  }

  async #instances(runtime: Runtime): Promise<void> {
    const commands = Object.entries(engineFor(this.#resource.kind).reportCommands);
    const ask = async ({ name, host }: { name: string; host?: string }): Promise<void> => {
      const signal = AbortSignal.timeout(MINUTE);
      if (host) await this.#add(`logs/${name}.log`, () => runtime.log(name, LOG_LINES, signal));
      for (const [file, command] of commands)
        await this.#add(`instances/${name}/${file}`, () => runtime.executor(signal)(name, command));
    };
    await Promise.all((this.#resource.status?.instances ?? []).map(ask));
  }

  async #timeline(operatorNamespace: string): Promise<unknown> {
    const failed = new AbortController();
    const where = { operatorNamespace, clusterKey: this.#key };
    const server = await forwardVisualizer(this.#session.connection, where, 0, (error) => failed.abort(error));
    try {
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/clusters/${this.#key}`;
      const signal = AbortSignal.any([failed.signal, AbortSignal.timeout(MINUTE)]);
      const response = await fetch(url, { signal, headers: { connection: 'close' } });
      if (!response.ok) throw new Error(await response.text());
      return await response.json();
    } finally {
      server.close();
    }
  }

  async #operatorLog(namespace: string): Promise<string> {
    const pod = await leaderPod(this.#session.connection, { operatorNamespace: namespace, clusterKey: this.#key });
    const log = await this.#log(namespace, pod, { container: 'howdah', tailLines: `${OPERATOR_LOG_LINES}` });
    const own = log.split('\n').filter((line) => line.includes(`"cluster":${JSON.stringify(this.#key)}`));
    return `${own.join('\n')}\n`;
  }
}
