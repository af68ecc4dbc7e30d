import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { sleep } from '../e2e/support/kube.ts';

const MOST_HOURS = 6;
/** A little over 2 GB. */
const SCALE = 135;
const RATE = 100;
/** Each transaction adds one amount to all four. */
const SUMS = `SELECT (SELECT sum(abalance) FROM pgbench_accounts) AS accounts, (SELECT sum(tbalance) FROM pgbench_tellers) AS tellers,
  (SELECT sum(bbalance) FROM pgbench_branches) AS branches, (SELECT sum(delta) FROM pgbench_history) AS history,
  (SELECT count(*) FROM pgbench_history) AS transactions`;

/** Fills the database, and keeps it busy until the function that this gives is called. */
export async function startPgbench(db) {
  const { user, password, host, port, database } = await db.connectionOptions();
  const env = { PGHOST: host, PGPORT: port, PGUSER: user, PGPASSWORD: password, PGDATABASE: database };
  const pgbench = (args, timeout) =>
    promisify(execFile)(process.env.HOWDAH_PGBENCH, args, { env: { ...env, PGCONNECT_TIMEOUT: '2' }, timeout });
  await db.query('SELECT');
  await pgbench(['--initialize', '--quiet', '--init-steps=dtGvp', `--scale=${SCALE}`]);
  const [{ bytes }] = await db.query('SELECT pg_database_size(current_database())::float AS bytes');
  expect(bytes).toBeGreaterThan(2e9);

  const [state, end] = [{ isStopped: false }, Date.now() + MOST_HOURS * 3600_000];
  const loop = async () => {
    // It ends with its connections, and hangs with a primary that does.
    while (!state.isStopped && Date.now() < end)
      await pgbench(['--no-vacuum', '--client=4', `--rate=${RATE}`, '--time=10'], 15_000).catch(() => sleep(500));
  };
  const running = loop();
  return () => Object.assign(state, { isStopped: true }) && running;
}

export async function balancesOf(db) {
  const [{ transactions, ...sums }] = await db.query(SUMS);
  expect(new Set(Object.values(sums)).size, JSON.stringify(sums)).toBe(1);
  return { transactions: Number(transactions), sum: sums.history };
}
