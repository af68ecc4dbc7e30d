import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { until } from '../support.ts';

const EVERY_MS = 10;
const STEADY_COMMITS = 100;

export interface Gap {
  seconds: number;
  errors: number;
}

/** The longest time between two commits, from before `disturb` until another server has taken them steadily. After an error it tries the next login. */
export async function writeGap(
  login: pg.ClientConfig | pg.ClientConfig[],
  patienceMs: number,
  disturb: () => Promise<unknown>,
): Promise<Gap> {
  const commits: { at: number; by: string }[] = [];
  const ending = new AbortController();
  const logins = [login].flat();
  let errors = 0;

  async function session(): Promise<void> {
    const client = new pg.Client({
      ...logins[errors % logins.length],
      connectionTimeoutMillis: 2000,
      query_timeout: patienceMs,
    });
    try {
      await client.on('error', () => undefined).connect();
      if (commits.length === 0) await client.query('CREATE TABLE IF NOT EXISTS beats ()');
      while (!ending.signal.aborted) {
        const insert = 'INSERT INTO beats DEFAULT VALUES RETURNING pg_postmaster_start_time()::text AS by';
        const { rows } = await client.query<{ by: string }>(insert);
        commits.push({ at: performance.now(), by: rows[0]?.by ?? '' });
        await sleep(EVERY_MS);
      }
    } catch {
      if (commits.length > 0) errors++;
      await sleep(5 * EVERY_MS);
    } finally {
      client.connection.stream.destroy();
    }
  }

  const writing = (async () => {
    while (!ending.signal.aborted) await session();
  })();
  try {
    await until('the first commits', () => commits.length > STEADY_COMMITS);
    await disturb();
    await until('another primary', () => commits.filter(({ by }) => by !== commits[0]?.by).length > STEADY_COMMITS);
  } finally {
    ending.abort();
    await writing;
  }
  const gaps = commits.map(({ at }, index) => at - (commits[index - 1]?.at ?? at));
  return { seconds: Math.max(...gaps) / 1000, errors };
}
