import pg from 'pg';
import { expect } from 'vitest';
import { api, apply, eventually, get, list, patch, remove } from './kube.ts';
import { collectionPath, execInPod } from './product.ts';
import { secretTexts } from './secrets.ts';

export function manifestOf(name, namespace, spec, metadata = {}) {
  return {
    apiVersion: 'howdah.dev/v1alpha1',
    kind: 'PostgresCluster',
    metadata: { name, namespace, ...metadata },
    spec,
  };
}

/** Small enough that several fit on the local cluster at once. */
export const SMALL = { storage: { size: '512Mi' }, resources: { requests: { cpu: '10m', memory: '128Mi' } } };

export const withEnv = (value) => ({
  podTemplate: { spec: { containers: [{ name: 'postgres', env: [{ name: 'EDIT', value }] }] } },
});

/** A PostgresCluster, as its user sees it. */
export class Database {
  /** Those that choose its operator. */
  labels;

  constructor(namespace, name) {
    this.namespace = namespace;
    this.name = name;
  }

  async apply(spec, metadata) {
    await apply(manifestOf(this.name, this.namespace, { ...SMALL, ...spec }, { labels: this.labels, ...metadata }));
    return this;
  }

  edit(spec) {
    return patch('PostgresCluster', this.namespace, this.name, { spec });
  }

  annotate(annotations) {
    return patch('PostgresCluster', this.namespace, this.name, { metadata: { annotations } });
  }

  resource() {
    return get('PostgresCluster', this.namespace, this.name);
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
  async change(spec, seconds = 300) {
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

  async request(spec, kind = 'PostgresOperation') {
    const body = {
      apiVersion: 'howdah.dev/v1alpha1',
      kind,
      metadata: { generateName: 'op-' },
      spec: { cluster: this.name, ...spec },
    };
    return (await api.json({ method: 'POST', path: collectionPath(kind, this.namespace), body })).metadata.name;
  }

  outcome(operation, kind = 'PostgresOperation') {
    return eventually(async () => {
      const { status } = await this.get(kind, operation);
      expect(status.phase, status.message).toMatch(/Succeeded|Failed/);
      return status;
    }, 300);
  }

  /** Runs an operation to its end, and gives `Phase: message`. */
  async operate(spec) {
    const { phase, message } = await this.outcome(await this.request(spec));
    return `${phase}: ${message}`;
  }

  /** Takes a backup, which must succeed, and gives what it stored and its object's name. */
  async backUp(spec = {}) {
    const name = await this.request(spec, 'PostgresBackup');
    const { phase, message, backup } = await this.outcome(name, 'PostgresBackup');
    expect(phase, message).toBe('Succeeded');
    return { ...backup, name };
  }

  async restore(restore) {
    return this.operate({ type: 'Restore', dataID: (await this.status()).dataID, restore });
  }

  /** Waits until it is ready, and names its primary and one replica that may become primary. */
  async pair() {
    const { primary, instances } = await this.ready();
    return { primary, replica: instances.find(({ name }) => name !== primary).name };
  }

  /** Stops a replica's WAL receiver until the primary has given up on it, and returns what lets it go on. */
  async holdBack(replica, primary) {
    const receiver = await this.psql(replica, 'SELECT pid FROM pg_stat_wal_receiver');
    await this.exec(replica, ['bash', '-c', `kill -STOP ${receiver}`]);
    const senders = `SELECT count(*) FROM pg_stat_replication WHERE application_name = '${replica}-0'`;
    await eventually(async () => expect(await this.psql(primary, senders)).toBe('0'));
    return () => this.exec(replica, ['bash', '-c', `kill -CONT ${receiver}`]);
  }

  async timeline() {
    const { primary } = await this.status();
    return Number.parseInt(await this.psql(primary, 'SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)'), 16);
  }

  /** The volumes that are not on their way out, as `name class capacity`. */
  async volumes() {
    const claims = (await this.children('PersistentVolumeClaim')).filter(({ metadata }) => !metadata.deletionTimestamp);
    return claims.map(
      ({ metadata, spec, status }) => `${metadata.name} ${spec.storageClassName} ${status.capacity?.storage}`,
    );
  }

  async delete() {
    await remove('PostgresCluster', this.namespace, this.name);
    await eventually(async () => expect(await this.resource()).toBeUndefined());
  }

  get(kind, name) {
    return get(kind, this.namespace, name);
  }

  children(kind) {
    return list(kind, this.namespace, `howdah.dev/cluster=${this.name}`);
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
    return Object.fromEntries(pods.map((pod) => [pod.metadata.labels['howdah.dev/instance'], of(pod)]));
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
      namespace: this.namespace,
      pod: `${instance}-0`,
      command,
      stdin,
      signal: AbortSignal.timeout(120_000),
    };
    return (await execInPod(api.config, request)).trim();
  }

  /** As the superuser, by a bare psql in the container. */
  psql(instance, sql, database = 'app') {
    return this.exec(instance, ['psql', '-XAtq', '-v', 'ON_ERROR_STOP=1', '-d', database], sql);
  }

  secret() {
    return secretTexts(this.namespace, `${this.name}-role-app`);
  }

  /** With nothing but the published Secret, verifying the server in full. */
  async connectionOptions(service = 'rw') {
    const { username, password, host, port, dbname, 'ca.crt': ca } = await this.secret();
    const servername = host.replace(`${this.name}-rw.`, `${this.name}-${service}.`);
    return {
      user: username,
      password,
      host: servername,
      port,
      database: dbname,
      ssl: { ca, servername },
      connectionTimeoutMillis: 2000,
    };
  }

  async queryOnce(sql, service, overrides) {
    const client = new pg.Client({ ...(await this.connectionOptions(service)), ...overrides });
    client.on('error', () => undefined);
    await client.connect();
    try {
      return [await client.query(sql)].flat().at(-1).rows;
    } finally {
      await client.end();
    }
  }

  /** Waits for the Service to route, and then runs the statement once. */
  async query(sql, service) {
    await eventually(() => this.queryOnce('SELECT 1', service), 60);
    return this.queryOnce(sql, service);
  }
}
