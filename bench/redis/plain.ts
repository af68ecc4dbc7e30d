import { readFile } from 'node:fs/promises';
import type { Live } from '../../src/api/common/objects.ts';
import { create, run, until } from '../support.ts';
import type { RedisSubject } from './subject.ts';

const ORDINALS = [0, 1, 2];

export function plainGroup(namespace: string): RedisSubject {
  const kubectl = (...words: string[]): Promise<string> => run('kubectl', ['--namespace', namespace, ...words]);
  const ask = (...words: string[]): Promise<string> => kubectl('exec', 'sentinel-0', '--', 'valkey-cli', ...words);
  let addresses: string[] = [];

  async function addService(
    name: string,
    port: number,
    selector: object,
    publishNotReadyAddresses: boolean,
  ): Promise<string> {
    const body = { metadata: { name }, spec: { selector, ports: [{ port }], publishNotReadyAddresses } };
    return ((await create('Service', namespace, body)) as Live<'Service'>).spec?.clusterIP ?? '';
  }

  async function start(): Promise<unknown> {
    await addService('sentinel', 26379, { app: 'sentinel' }, false);
    addresses = await Promise.all(
      ORDINALS.map((ordinal) =>
        addService(`server-${ordinal}`, 6379, { 'statefulset.kubernetes.io/pod-name': `server-${ordinal}` }, true),
      ),
    );
    const text = (await readFile('bench/redis/plain.yaml', 'utf8'))
      .replaceAll('IMAGE', process.env.HOWDAH_REDIS_IMAGE ?? '')
      .replaceAll('ADDRESSES', addresses.join(' '));
    return run('kubectl', ['apply', '--namespace', namespace, '--filename', '-'], text);
  }

  async function master(): Promise<string | undefined> {
    await kubectl('rollout', 'status', 'statefulset/server', '--timeout=200s');
    const [host = ''] = (await ask('-p', '26379', 'sentinel', 'get-master-addr-by-name', 'plain')).split('\n');
    const online = (await ask('-h', host, '-a', 'x', 'info', 'replication')).match(/state=online/g);
    const known = await Promise.all(
      ['replicas', 'sentinels'].map((kind) => ask('-p', '26379', 'sentinel', kind, 'plain')),
    );
    const well = known.join('\n').match(/^flags\n(slave|sentinel)$/gm);
    return online?.length === 2 && well?.length === 4 ? `server-${addresses.indexOf(host)}` : undefined;
  }

  return {
    namespace,
    sentinelPod: 'sentinel-0',
    start,
    settled: () => until('the plain group to be ready', master, 1000),
    login: async () => ({
      sentinels: [{ host: `sentinel.${namespace}.svc`, port: 26379 }],
      name: 'plain',
      password: 'x',
    }),
    switchOver: () =>
      until('Sentinel to fail over', async () => (await ask('-p', '26379', 'sentinel', 'failover', 'plain')) === 'OK'),
    restartAll: () => kubectl('rollout', 'restart', 'statefulset/server'),
  };
}
