import { expect } from 'vitest';
import { api, eventually, get, list, patch, remove } from './kube.ts';
import { collectionPath, execInPod } from './product.ts';

/** A cluster of any database, as its user sees it. A subclass names its `engine`. */
export class Cluster {
  /** Those that choose its operator. */
  labels;

  constructor(namespace, name) {
    this.namespace = namespace;
    this.name = name;
  }

  edit(spec) {
    return patch(this.engine.kind, this.namespace, this.name, { spec });
  }

  annotate(annotations) {
    return patch(this.engine.kind, this.namespace, this.name, { metadata: { annotations } });
  }

  resource() {
    return get(this.engine.kind, this.namespace, this.name);
  }

  /** Status of the present generation, with each condition's status under its type. */
  async status() {
    const { metadata, status } = await this.resource();
    expect(status.observedGeneration).toBe(metadata.generation);
    return { ...status, ...Object.fromEntries(status.conditions.map(({ type, status }) => [type, status])) };
  }

  shows(expected, seconds) {
    return eventually(async () => {
      const status = await this.status();
      expect(status, `${this.name} is ${status.state}: ${status.step}`).toMatchObject(expected);
      return status;
    }, seconds);
  }

  ready(seconds) {
    return this.shows({ state: 'Running', Ready: 'True' }, seconds);
  }

  /** Edits the spec, waits until that is in force, and gives the disruptive steps that it took. */
  async change(spec, seconds = 600) {
    const steps = await this.watchSteps();
    await this.edit(spec);
    await this.ready(seconds);
    return steps();
  }

  /** Gives a function that lists the disruptive steps from now on, from Events, as `Restart db-2`. */
  async watchSteps() {
    const before = new Set((await this.events()).map(({ metadata }) => metadata.uid));
    const disruptive = ['Restart', 'Switchover', 'Failover', 'Rebuild', 'ScaleDown', 'Stop'];
    return async () =>
      (await this.events())
        .filter(({ metadata, reason }) => !before.has(metadata.uid) && disruptive.includes(reason))
        .map(
          ({ reason, message }) => `${reason} ${new RegExp(`${this.name}-([-a-z]*\\d+|[a-z]\\b)`).exec(message)[0]}`,
        );
  }

  async request(spec, kind = this.engine.runKinds[0]) {
    const body = {
      apiVersion: 'howdah.dev/v1alpha1',
      kind,
      metadata: { generateName: 'op-' },
      spec: { cluster: this.name, ...spec },
    };
    return (await api.json({ method: 'POST', path: collectionPath(kind, this.namespace), body })).metadata.name;
  }

  outcome(operation, kind = this.engine.runKinds[0]) {
    return eventually(async () => {
      const { status } = await this.get(kind, operation);
      expect(status.phase, status.message).toMatch(/Succeeded|Failed/);
      return status;
    }, 600);
  }

  /** Runs an operation to its end, and gives `Phase: message`. */
  async operate(spec) {
    const { phase, message } = await this.outcome(await this.request(spec));
    return `${phase}: ${message}`;
  }

  /** Waits until it is ready, and names its primary and one replica that may become primary. */
  async pair() {
    const { primary, instances } = await this.ready();
    return { primary, replica: instances.find(({ name }) => name !== primary).name };
  }

  /** The volumes that are not on their way out, as `name class capacity`. */
  async volumes() {
    const claims = (await this.children('PersistentVolumeClaim')).filter(({ metadata }) => !metadata.deletionTimestamp);
    return claims.map(
      ({ metadata, spec, status }) => `${metadata.name} ${spec.storageClassName} ${status.capacity?.storage}`,
    );
  }

  async delete() {
    await remove(this.engine.kind, this.namespace, this.name);
    await eventually(async () => expect(await this.resource()).toBeUndefined());
  }

  get(kind, name) {
    return get(kind, this.namespace, name);
  }

  children(kind) {
    return list(kind, this.namespace, `${this.engine.label}=${this.name}`);
  }

  pod(instance) {
    return this.get('Pod', `${instance}-0`);
  }

  /** The name of its volume's claim, which changes with each rebuild. */
  async claimOf(instance) {
    const { volumes } = (await this.pod(instance)).spec;
    return volumes.find((volume) => volume.persistentVolumeClaim).persistentVolumeClaim.claimName;
  }

  /** Changes whenever any pod or container restarts. */
  async incarnations() {
    const pods = await this.children('Pod');
    const of = ({ metadata, status }) => [
      metadata.uid,
      status.containerStatuses?.map(({ restartCount }) => restartCount),
    ];
    return Object.fromEntries(
      pods.map((pod) => [
        pod.metadata.labels['howdah.dev/instance'] ?? pod.metadata.labels['howdah.dev/sentinel'],
        of(pod),
      ]),
    );
  }

  async events() {
    const { uid } = (await this.resource()).metadata;
    const events = (await list('Event', this.namespace)).filter(({ involvedObject }) => involvedObject.uid === uid);
    return events.sort((a, b) => a.metadata.resourceVersion - b.metadata.resourceVersion);
  }

  warned(pattern) {
    return eventually(async () => {
      const warnings = (await this.events()).filter(({ type }) => type === 'Warning');
      expect(warnings.map(({ message }) => message).join('\n')).toMatch(pattern);
    });
  }

  /** The ready pods behind a Service. */
  async endpoints(service) {
    const path = `/apis/discovery.k8s.io/v1/namespaces/${this.namespace}/endpointslices`;
    const { items } = await api.json({
      path,
      query: { labelSelector: `kubernetes.io/service-name=${this.name}-${service}` },
    });
    const ready = items.flatMap(({ endpoints }) => endpoints ?? []).filter(({ conditions }) => conditions.ready);
    return ready.map(({ targetRef }) => targetRef.name.replace(/-0$/, '')).sort((a, b) => a.localeCompare(b));
  }

  async exec(instance, command, stdin) {
    const request = {
      container: this.engine.container,
      namespace: this.namespace,
      pod: `${instance}-0`,
      command,
      stdin,
      signal: AbortSignal.timeout(120_000),
    };
    return (await execInPod(api.config, request)).trim();
  }
}
