import { readFile } from 'node:fs/promises';
import type { Live } from '../../src/api/common/objects.ts';
import { createCA, issue } from '../../src/lib/x509.ts';
import { list, until } from '../support.ts';
import type { Subject } from './subject.ts';

interface Member {
  name: string;
  role: string;
  state: string;
}

function patroniConfig(namespace: string, isLikeHowdah: boolean): object {
  const tls = { ssl: 'on', ssl_cert_file: '/conf/tls.crt', ssl_key_file: '/conf/tls.key' };
  return {
    scope: 'pg',
    kubernetes: { labels: { app: 'pg' }, use_endpoints: false, namespace, bypass_api_service: false },
    restapi: { listen: '0.0.0.0:8008' },
    bootstrap: {
      dcs: {
        ttl: 20,
        loop_wait: 2,
        retry_timeout: 8,
        synchronous_mode: isLikeHowdah || 'quorum',
        failsafe_mode: true,
        postgresql: { use_pg_rewind: true },
      },
      initdb: ['data-checksums', { encoding: 'UTF8' }],
    },
    postgresql: {
      listen: '0.0.0.0:5432',
      data_dir: '/data/pg',
      pgpass: '/tmp/pgpass',
      basebackup: { checkpoint: 'fast' },
      parameters: { unix_socket_directories: '/tmp', ...(isLikeHowdah && tls) },
      pg_hba: ['local all all trust', 'host all all all trust', 'host replication all all trust'],
      authentication: {
        superuser: { username: 'postgres', password: 'x' },
        replication: { username: 'rep', password: 'y' },
      },
    },
  };
}

function askPatroni({ status }: Live<'Pod'>, path: string, body?: object): Promise<Response> {
  const request = body ? { method: 'POST', body: JSON.stringify(body) } : {};
  return fetch(`http://${status?.podIP}:8008/${path}`, { ...request, signal: AbortSignal.timeout(30_000) });
}

async function standbysOf(primary: Live<'Pod'>): Promise<Member[]> {
  const { members } = (await (await askPatroni(primary, 'cluster')).json()) as { members: Member[] };
  return members.filter(({ state }) => state === 'streaming');
}

const isSynchronous = ({ role }: Member): boolean => role.endsWith('_standby');

/** `isLikeHowdah` gives it TLS, for clients and replication, and plain synchronous mode. */
export function baseline(namespace: string, isLikeHowdah = false): Subject {
  const selectors = { members: 'app=pg', primary: 'app=pg,role=primary' };
  return {
    namespace,
    selectors,
    manifests: async () => {
      const { certificate, key } = await issue(await createCA('bench', Date.now()), 'pg', Date.now());
      const config = JSON.stringify(patroniConfig(namespace, isLikeHowdah));
      return (await readFile('bench/database/baseline.yaml', 'utf8'))
        .replace('IMAGE', process.env.HOWDAH_POSTGRES_IMAGE ?? '')
        .replace('FILES', () => JSON.stringify({ 'patroni.yml': config, 'tls.crt': certificate, 'tls.key': key }));
    },
    settled: () =>
      until('the baseline to be ready', async () => {
        const [primary] = await list('Pod', namespace, selectors.primary);
        const standbys = primary ? await standbysOf(primary) : [];
        return standbys.length === 2 && standbys.some(isSynchronous);
      }),
    login: async () => ({ host: `pg-rw.${namespace}.svc`, user: 'postgres', database: 'postgres' }),
    switchOver: async (primary) => {
      const candidate = (await standbysOf(primary)).find(isSynchronous)?.name;
      const response = await askPatroni(primary, 'switchover', { leader: primary.metadata.name, candidate });
      if (!response.ok) throw new Error(`Patroni says: ${await response.text()}`);
    },
  };
}
