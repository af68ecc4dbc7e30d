import pg from 'pg';
import { expect } from 'vitest';
import { Cluster } from './cluster.ts';
import { apply, eventually } from './kube.ts';
import { POSTGRES } from './product.ts';
import { secretTexts } from './secrets.ts';

/** A login that is not tried again must outlast a busy machine. */
export const ONE_ATTEMPT = { connectionTimeoutMillis: 30_000 };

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
export class Database extends Cluster {
  engine = POSTGRES;

  async apply(spec, metadata) {
    await apply(manifestOf(this.name, this.namespace, { ...SMALL, ...spec }, { labels: this.labels, ...metadata }));
    return this;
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
    return this.queryOnce(sql, service, ONE_ATTEMPT);
  }
}
