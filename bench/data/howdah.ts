import { API_VERSION } from '../../src/api/common/names.ts';
import type { PostgresBackup } from '../../src/api/postgres/backup.ts';
import type { ClusterResource } from '../../src/api/postgres/cluster.ts';
import { getObject } from '../../src/kube/read.ts';
import { api, create, list, patch, until } from '../support.ts';
import { apply, firstWrite, JOBS, kubectl, PASSWORD, RESOURCES, S3, streaming, type Subject } from './subject.ts';

export interface Howdah extends Subject {
  settled(): Promise<unknown>;
  switchOver(): Promise<unknown>;
}

export function howdah(namespace: string, size: string): Howdah {
  const address = { kind: 'PostgresCluster', namespace, name: 'db' } as const;
  const s3 = {
    endpoint: `https://${S3.host}`,
    bucket: S3.bucket,
    path: namespace,
    credentialsSecret: 's3',
    caSecret: 's3-ca',
  };
  const repository = { name: 'main', s3 };
  const common = {
    instances: 1,
    storage: { size },
    resources: RESOURCES,
    roles: [{ name: 'app', passwordSecret: 'app', memberOf: ['pg_monitor'] }],
    databases: [{ name: 'app', owner: 'app' }],
    backup: { jobs: JOBS },
    deletionPolicy: { volumes: 'Delete' },
  };
  const cluster = (name: string, spec: object): object => ({
    apiVersion: API_VERSION,
    kind: address.kind,
    metadata: { name },
    spec: { ...common, ...spec },
  });
  const secret = (name: string, stringData: object): object => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name },
    stringData,
  });
  const request = (kind: 'PostgresBackup' | 'PostgresOperation', name: string, type: string): Promise<unknown> =>
    create(kind, namespace, { apiVersion: API_VERSION, kind, metadata: { name }, spec: { cluster: 'db', type } });

  const settled = (): Promise<unknown> =>
    until('Howdah to be ready', async () => {
      const { metadata, status } = (await getObject(api, address)) as ClusterResource;
      subject.pod = `${status?.primary}-0`;
      const isReady = status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True');
      return isReady && status?.observedGeneration === metadata.generation && status?.lastBackupAt;
    });

  async function copy(source: object): Promise<() => Promise<unknown>> {
    await apply(namespace, cluster('copy', { source }));
    await firstWrite(`copy-rw.${namespace}.svc`);
    return () => kubectl(namespace, ['delete', 'postgrescluster', 'copy']);
  }

  const subject: Howdah = {
    namespace,
    pod: '',
    settled,
    create: async () => {
      const backup = { jobs: JOBS, repositories: [{ ...repository, retention: { full: 1 } }] };
      await apply(namespace, secret('app', { password: PASSWORD }), cluster('db', { backup }));
      await settled();
    },
    backUp: async (type) => {
      const name = `${type}-${Date.now()}`;
      await request('PostgresBackup', name, type);
      const { phase, message } = await until('the backup', async () => {
        const { status } = (await getObject(api, { kind: 'PostgresBackup', namespace, name })) as PostgresBackup;
        return status?.finishedAt ? status : undefined;
      });
      if (phase !== 'Succeeded') throw new Error(message);
    },
    restore: () => copy({ restore: { repository } }),
    importFrom: async (host) => {
      await apply(namespace, secret('source', { uri: `postgresql://app:${PASSWORD}@${host}/app` }));
      return copy({ import: { connectionSecret: 'source', databases: ['app'] } });
    },
    addReplica: async () => {
      await patch(address, { spec: { instances: 2 } });
      await streaming(`db-rw.${namespace}.svc`);
      return async () => {
        await settled();
        await patch(address, { spec: { instances: 1 } });
        await until('the replica to go', async () => (await list('PersistentVolumeClaim', namespace)).length === 1);
        await settled();
      };
    },
    switchOver: () => request('PostgresOperation', `switchover-${Date.now()}`, 'Switchover'),
  };
  return subject;
}
