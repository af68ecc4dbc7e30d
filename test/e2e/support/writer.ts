import pg from 'pg';
import { expect } from 'vitest';
import { eventually, sleep } from './kube.ts';

const MAX_MINUTES = 20;

/** Commits one row after another, giving up on a connection after 2 s, and records each commit that was acknowledged. */
export class Writer {
  acknowledged = [];
  errors = 0;
  #stopped = false;
  #loop;
  #database;

  /** `target` overrides where it connects, and may be a function. */
  static async start(database, { target = {}, everyMs = 50, timeoutMs = 2000 } = {}) {
    await database.query('CREATE TABLE IF NOT EXISTS ledger (id int PRIMARY KEY)');
    const writer = new Writer();
    writer.#database = database;
    writer.#loop = writer.#write(
      { ...(await database.connectionOptions()), query_timeout: timeoutMs },
      target,
      everyMs,
    );
    await writer.progresses();
    return writer;
  }

  async #write(options, target, everyMs) {
    const end = Date.now() + MAX_MINUTES * 60_000;
    let client;
    for (let id = 1; !this.#stopped && Date.now() < end; id++) {
      try {
        if (!client) {
          client = new pg.Client({
            ...options,
            ...(typeof target === 'function' ? target() : target),
          });
          await client.on('error', () => undefined).connect();
        }
        const { rows } = await client.query('INSERT INTO ledger VALUES ($1) RETURNING host(inet_server_addr()) AS by', [
          id,
        ]);
        this.acknowledged.push({ id, at: Date.now(), by: rows[0].by });
      } catch {
        this.errors++;
        client?.connection.stream.destroy();
        client = undefined;
        await sleep(40);
      }
      await sleep(everyMs);
    }
    client?.connection.stream.destroy();
  }

  /** Waits until commits are acknowledged from now on, by another server than `notBy` if that is given. */
  progresses(notBy) {
    const from = this.acknowledged.length;
    return eventually(() =>
      expect(this.acknowledged.slice(from).filter(({ by }) => by !== notBy).length).toBeGreaterThan(20),
    );
  }

  get server() {
    return this.acknowledged.at(-1).by;
  }

  /** The longest time without a commit, in seconds. */
  longestGap(since = 0) {
    const gaps = this.acknowledged.slice(1).map(({ at }, index) => (at < since ? 0 : at - this.acknowledged[index].at));
    return gaps.reduce((longest, gap) => Math.max(longest, gap), 0) / 1000;
  }

  async stop() {
    this.#stopped = true;
    await this.#loop;
  }

  /** Stops, and gives the acknowledged rows that the database does not have. */
  async lostRows() {
    await this.stop();
    const rows = await eventually(() => this.#database.query('SELECT id FROM ledger'));
    const present = new Set(rows.map(({ id }) => id));
    return this.acknowledged.filter(({ id }) => !present.has(id));
  }
}
