import pg from 'pg';
import { expect } from 'vitest';
import { eventually, sleep } from '../e2e/support/kube.ts';

const MOST_HOURS = 6;
const REIGN = "extract(epoch FROM pg_postmaster_start_time()) || '/' || left(pg_walfile_name(pg_current_wal_lsn()), 8)";
const insert = (id) => `INSERT INTO ledger VALUES (${id}) RETURNING ${REIGN} AS reign`;

/** Several writers, and every commit that any was told of. One uses the published Secret, and one goes to each member. */
export class Ledger {
  commits = [];
  /** The member whose own writer has a break. */
  spared;
  #db;
  #stopped = false;
  #loops;
  #insiders = 0;

  /** `addressOf` gives a member's address as it now is. */
  static async start(db, addressOf) {
    await db.query('CREATE TABLE ledger (id text PRIMARY KEY)');
    const [ledger, options] = [new Ledger(), await db.connectionOptions()];
    const { instances } = await db.status();
    ledger.#db = db;
    ledger.#loops = [
      ledger.#write('published', () => options),
      ...instances.map(({ name }) => ledger.#write(name, async () => ({ ...options, host: await addressOf(name) }))),
    ];
    await ledger.progresses();
    return ledger;
  }

  async #write(writer, login) {
    const end = Date.now() + MOST_HOURS * 3600_000;
    let client;
    for (let count = 0; !this.#stopped && Date.now() < end; count++) {
      const id = `${writer} ${count}`;
      while (this.spared === writer && !this.#stopped) await sleep(500);
      try {
        if (!client) {
          client = new pg.Client({ ...(await login()), query_timeout: 3000 }).on('error', () => undefined);
          await client.connect();
        }
        const sentAt = Date.now();
        const { rows } = await client.query(insert('$1'), [id]);
        this.commits.push({ id, sentAt, at: Date.now(), reign: rows[0].reign });
        await sleep(40);
      } catch (error) {
        // A replica refuses, and its own writer asks it again. A Service that lags may lead the published one there.
        if (error.code !== '25006' || writer === 'published') {
          client?.connection.stream.destroy();
          client = undefined;
        }
        await sleep(500);
      }
    }
    client?.connection.stream.destroy();
  }

  /** Writes from inside an instance, which no cut separates from it. Gives what collects its commits. */
  async startInsider(instance, seconds) {
    const name = `insider${this.#insiders++}`;
    const loop = `while ((SECONDS < ${seconds})) && [ ! -e /tmp/${name}.end ]; do
      id="${name} $((++count))" sent=$(date +%s%3N)
      reign=$(timeout -s KILL 2 psql -XAtq -d app -c "${insert("'$id'")}" 2>/tmp/warnings) &&
        [ ! -s /tmp/warnings ] && echo "$id,$sent,$(date +%s%3N),$reign"
      sleep 0.3
    done >/tmp/${name}`;
    await this.#db.exec(instance, ['bash', '-c', 'setsid bash -c "$0" </dev/null &>/dev/null &', loop]);
    await eventually(() => this.#db.exec(instance, ['test', '-e', `/tmp/${name}`]), 20);
    return async () => {
      // A pod that was replaced has taken the file with it.
      const text = await eventually(() =>
        this.#db.exec(instance, [
          'sh',
          '-c',
          `touch /tmp/${name}.end; sleep 2.5; cat /tmp/${name} 2>/dev/null || true`,
        ]),
      );
      const found = text
        .split('\n')
        .filter(Boolean)
        .map((line) => line.split(','));
      this.commits.push(...found.map(([id, sentAt, at, reign]) => ({ id, sentAt: +sentAt, at: +at, reign })));
      return found.length;
    };
  }

  progresses() {
    const from = this.commits.length;
    return eventually(() =>
      expect(this.commits.slice(from).filter(({ id }) => id.startsWith('published')).length).toBeGreaterThan(10),
    );
  }

  /** The commits so far, and the rows that a database has. */
  async against(db) {
    const commits = [...this.commits];
    const rows = await eventually(() => db.queryOnce('TABLE ledger'));
    return [commits, new Set(rows.map(({ id }) => id))];
  }

  async stop() {
    this.#stopped = true;
    await Promise.all(this.#loops);
  }
}
