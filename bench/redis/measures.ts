import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import type { Live } from '../../src/api/common/objects.ts';
import { getObject } from '../../src/kube/read.ts';
import { api, run, until } from '../support.ts';
import type { RedisSubject } from './subject.ts';

const EVERY_MS = 10;
const STEADY_WRITES = 100;

export interface Disturbance {
  /** The longest time between two acknowledged writes. */
  seconds: number;
  lost: number;
}

/** `masterMoves` resolves once another server has taken writes steadily. */
type Disturb = (master: Live<'Pod'>, masterMoves: () => Promise<unknown>) => Promise<unknown>;

async function connect(subject: RedisSubject): Promise<Redis> {
  const patience = { connectTimeout: 500, socketTimeout: 1000, commandTimeout: 1500, sentinelCommandTimeout: 500 };
  const retries = { retryStrategy: () => 50, sentinelRetryStrategy: () => 50, maxRetriesPerRequest: null };
  const options = { ...(await subject.login()), ...patience, ...retries, autoResendUnfulfilledCommands: false };
  return new Redis({ ...options, reconnectOnError: () => true }).on('error', () => undefined);
}

async function measure(subject: RedisSubject, disturb: Disturb): Promise<Disturbance> {
  const master = (await getObject(api, {
    kind: 'Pod',
    namespace: subject.namespace,
    name: await subject.settled(),
  })) as Live<'Pod'>;
  const [client, ending] = [await connect(subject), new AbortController()];
  const writes: { key: string; at: number; by?: string }[] = [];
  const writing = (async () => {
    while (!ending.signal.aborted) {
      const key = `key:${performance.now()}`;
      await client.set(key, 1).then(
        () => writes.push({ key, at: performance.now(), by: client.stream.remoteAddress }),
        () => undefined,
      );
      await sleep(EVERY_MS);
    }
  })();
  try {
    await until('the first writes', () => writes.length > STEADY_WRITES);
    await disturb(master, () =>
      until('another master', () => writes.filter(({ by }) => by !== writes[0]?.by).length > STEADY_WRITES),
    );
    await subject.settled();
    const before = writes.length;
    await until('more writes', () => writes.length > before + STEADY_WRITES);
    ending.abort();
    await writing;
    const found = await until('the keys', () => client.mget(writes.map(({ key }) => key)));
    const gaps = writes.map(({ at }, index) => at - (writes[index - 1]?.at ?? at));
    return { seconds: Math.max(...gaps) / 1000, lost: found.filter((value) => !value).length };
  } finally {
    ending.abort();
    client.disconnect();
  }
}

const kubectl = (...words: string[]): Promise<string> => run('kubectl', words);

export const DISTURBANCES = {
  switchover: (subject) => measure(subject, (_, masterMoves) => subject.switchOver().then(masterMoves)),
  'rolling update': (subject) => measure(subject, () => subject.restartAll()),
  drain: (subject) =>
    measure(subject, async ({ spec, metadata }, masterMoves) => {
      const [node, own] = [spec?.nodeName ?? '', `statefulset.kubernetes.io/pod-name=${metadata.name}`];
      await kubectl('drain', node, '--delete-emptydir-data', `--pod-selector=${own}`)
        .then(masterMoves)
        .finally(() => kubectl('uncordon', node));
    }),
  // A server that started again at once would stay the master of a plain group, so its pod is kept away.
  'master killed': (subject) =>
    measure(subject, async ({ spec, metadata }, masterMoves) => {
      const node = spec?.nodeName ?? '';
      await kubectl('cordon', node);
      const kill = 'kill -KILL $(grep -lx redis-server /proc/*/comm | cut -d/ -f3)';
      await kubectl('-n', subject.namespace, 'exec', metadata.name, '--', 'bash', '-c', kill).catch(() => undefined);
      await kubectl('-n', subject.namespace, 'delete', 'pod', metadata.name, '--grace-period=1', '--wait=false');
      await masterMoves().finally(() => kubectl('uncordon', node));
    }),
  'node cut off': (subject) =>
    measure(subject, async ({ spec }, masterMoves) => {
      const node = spec?.nodeName ?? '';
      await run('scripts/local', ['cut', node])
        .then(masterMoves)
        .finally(() => run('scripts/local', ['heal', node]));
    }),
} satisfies Record<string, (subject: RedisSubject) => Promise<Disturbance>>;

/** The mean of SET and GET. */
export async function requestsPerSecond(subject: RedisSubject): Promise<number> {
  await subject.settled();
  const [client, { username, password = '' }] = [await connect(subject), await subject.login()];
  await until('the master', () => client.ping());
  const login = ['-h', client.stream.remoteAddress ?? '', ...(username ? ['--user', username] : []), '-a', password];
  client.disconnect();
  const csv = await kubectl(
    '-n',
    subject.namespace,
    'exec',
    subject.sentinelPod,
    '--',
    'valkey-benchmark',
    ...login,
    '-t',
    'set,get',
    '-n',
    '200000',
    '--csv',
  );
  const rates = [...csv.matchAll(/^"[SG]ET","([\d.]+)"/gm)].map(([, rate]) => Number(rate));
  return rates.reduce((sum, rate) => sum + rate) / rates.length;
}
