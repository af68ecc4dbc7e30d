import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import pg from 'pg';
import { ONE_ATTEMPT } from './database.ts';
import { list } from './kube.ts';

/** The role `app`, with a Secret that names the pooler. */
export const POOLED = {
  poolers: [{ name: 'pooler' }],
  roles: [{ name: 'app', secret: { service: 'pooler' } }],
  databases: [{ name: 'app', owner: 'app' }],
};

/** Held by a pooler, a commit takes longer than the writer would otherwise wait. */
export const PATIENT = { timeoutMs: 30_000 };

export const poolerPods = (db, name = 'pooler') => list('Pod', db.namespace, `howdah.dev/pooler=${name}`);

/** Runs pgbench through the published Secret, with prepared statements. Stopping it gives its report. */
export async function startPgbench(db, instance) {
  const { uri } = await db.secret();
  await db.exec(instance, ['pgbench', '--initialize', '--quiet', uri]);
  const options = ['--protocol=prepared', '--client=3', '--rate=20', '--time=1200', '--no-vacuum'];
  const bench = spawn(process.env.HOWDAH_PGBENCH, [...options, uri], { stdio: ['ignore', 'pipe', 'pipe'] });
  const report = Promise.all([text(bench.stdout), text(bench.stderr)]);
  return async () => {
    // Its own timer's signal, at which it ends in order.
    bench.kill('SIGALRM');
    return (await report).join('');
  };
}

/** A connection that stays open until the test ends. */
export async function sessionOn(db, onTestFinished) {
  const session = new pg.Client({ ...(await db.connectionOptions()), ...ONE_ATTEMPT }).on('error', () => undefined);
  await session.connect();
  onTestFinished(() => session.connection.stream.destroy());
  return session;
}
