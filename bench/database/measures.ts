import { setTimeout as sleep } from 'node:timers/promises';
import type { Live } from '../../src/api/common/objects.ts';
import { LOOP_SECONDS } from '../../src/builders/postgres/configuration/patroni-dynamic.ts';
import { objectPath } from '../../src/kube/connection.ts';
import { api, list, run, secondsSince, until } from '../support.ts';
import { type Gap, writeGap } from './gap.ts';
import type { Subject } from './subject.ts';

const DIRECT_PATIENCE_MS = 2000;
/** A pooler holds a commit for longer than a client would wait for a dead server. */
const POOLED_PATIENCE_MS = 30_000;
const LOOP_MS = LOOP_SECONDS * 1000;

const isReady = ({ status }: Live<'Pod'>): boolean =>
  !!status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True');

export async function secondsToCreate({ namespace, selectors, manifests }: Subject): Promise<number> {
  await run('kubectl', ['create', 'namespace', namespace]);
  const [text, start] = [await manifests(), performance.now()];
  await run('kubectl', ['apply', '--namespace', namespace, '--filename', '-'], text);
  await until(
    'three ready pods',
    async () => (await list('Pod', namespace, selectors.members)).filter(isReady).length === 3,
  );
  return secondsSince(start);
}

export async function transactionsPerSecond(subject: Subject): Promise<number> {
  await subject.settled();
  const { host, user, database, password = '' } = await subject.login();
  const uri = `postgresql://${user}:${String(password)}@${host}/${database}?sslmode=require`;
  const pgbench = (...args: string[]): Promise<string> => run(process.env.HOWDAH_PGBENCH ?? 'pgbench', [...args, uri]);
  await until('the Service to route', () => run('psql', [uri, '--command', 'SELECT']));
  await pgbench('--initialize', '--quiet', '--scale=4');
  return Number(/^tps = ([\d.]+)/m.exec(await pgbench('--client=4', '--time=10', '--protocol=prepared'))?.[1]);
}

/** At a random moment of Patroni's loop, which being ready would otherwise fix. */
async function gapOf(
  subject: Subject,
  disturb: (primary: Live<'Pod'>) => Promise<unknown>,
  isPooled = false,
): Promise<Gap> {
  await subject.settled();
  const login = (isPooled && (await subject.pooledLogin?.())) || (await subject.login());
  return writeGap(login, isPooled ? POOLED_PATIENCE_MS : DIRECT_PATIENCE_MS, async () => {
    await sleep(Math.random() * LOOP_MS);
    await subject.settled();
    const [primary] = await list('Pod', subject.namespace, subject.selectors.primary);
    if (!primary) throw new Error('there is no primary');
    await disturb(primary);
  });
}

export const switchoverGap = (subject: Subject, isPooled = false): Promise<Gap> =>
  gapOf(subject, (primary) => subject.switchOver(primary), isPooled);

export const deletionGap = (subject: Subject): Promise<Gap> =>
  gapOf(subject, ({ metadata }) => api.json({ method: 'DELETE', path: objectPath({ kind: 'Pod', ...metadata }) }));

export async function cutGap(subject: Subject): Promise<Gap> {
  let node = '';
  try {
    return await gapOf(subject, ({ spec }) => {
      node = spec?.nodeName ?? '';
      return run('scripts/local', ['cut', node]);
    });
  } finally {
    if (node) await run('scripts/local', ['heal', node]);
  }
}

/** Leaves the machine idle for the next subject. */
export async function clear({ namespace }: Pick<Subject, 'namespace'>): Promise<void> {
  await run('kubectl', ['delete', 'namespace', namespace, '--wait=false']);
  await until('its pods to end', async () => (await list('Pod', namespace)).length === 0);
  const isUnwell = ({ spec }: Live<'Node'>): boolean => !!spec?.taints?.some(({ key }) => key.startsWith('node.'));
  await until('the nodes to take pods', async () => !(await list('Node')).some(isUnwell));
}
