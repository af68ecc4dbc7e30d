import pg from 'pg';
import { OLD_HOST } from './old-host.ts';
import { putSecret, secretTexts } from './secrets.ts';

/** Two databases on the old server, with an owner and a login for the move, neither of which is a superuser. */
export class OldPostgres {
  constructor(namespace) {
    this.namespace = namespace;
    this.owner = namespace.replace('-', '_');
    this.databases = [this.owner, `${this.owner} "2"`];
  }

  async create() {
    const { owner, namespace } = this;
    await this.asSuperuser(`CREATE ROLE ${owner} LOGIN PASSWORD 'secret';
      CREATE ROLE ${owner}_mover LOGIN REPLICATION PASSWORD 'moving' IN ROLE ${owner}, pg_signal_backend`);
    for (const name of this.databases)
      await this.asSuperuser(`CREATE DATABASE ${pg.escapeIdentifier(name)} OWNER ${owner}`);
    await putSecret(namespace, 'old', {
      host: OLD_HOST,
      username: `${owner}_mover`,
      password: 'moving',
      sslmode: 'disable',
    });
    await putSecret(namespace, 'owner', { password: 'secret' });
    return this;
  }

  /** Of a cluster that follows it. Its owner's Secret is that of `app`, which the tests' helpers read. */
  get spec() {
    const { owner, databases } = this;
    return {
      roles: [{ name: owner, passwordSecret: 'owner', secret: { name: 'db-role-app', database: owner } }],
      source: { import: { connectionSecret: 'old', databases, follow: true } },
    };
  }

  connectionOptions(database = this.owner) {
    return { host: OLD_HOST, user: this.owner, password: 'secret', database };
  }

  async #run(options, sql) {
    const client = new pg.Client(options).on('error', () => undefined);
    await client.connect();
    try {
      return [await client.query(sql)].flat().at(-1).rows;
    } finally {
      await client.end();
    }
  }

  query(sql, database) {
    return this.#run(this.connectionOptions(database), sql);
  }

  async asSuperuser(sql) {
    return this.#run({ connectionString: (await secretTexts('default', 'old-database')).uri }, sql);
  }

  slots() {
    return this.asSuperuser(`SELECT slot_name FROM pg_replication_slots WHERE database LIKE '${this.owner}%'`);
  }
}
