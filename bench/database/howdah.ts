import type { ClientConfig } from 'pg';
import { API_VERSION, labels } from '../../src/api/common/names.ts';
import { secretText } from '../../src/api/common/objects.ts';
import type { ClusterResource } from '../../src/api/postgres/cluster.ts';
import { getObject } from '../../src/kube/read.ts';
import { api, create, patch, until } from '../support.ts';
import type { Subject } from './subject.ts';

/** With the baseline's memory and disk, and otherwise the defaults. */
export function howdah(namespace: string): Subject {
  const address = { kind: 'PostgresCluster', namespace, name: 'db' } as const;
  const spec = { instances: 3, storage: { size: '1Gi' }, resources: { limits: { memory: '512Mi' } } };

  const settled = (): Promise<unknown> =>
    until('Howdah to be ready', async () => {
      const { metadata, status } = (await getObject(api, address)) as ClusterResource;
      const holding = status?.conditions?.filter((each) => each.status === 'True').map(({ type }) => type) ?? [];
      const isCurrent = status?.observedGeneration === metadata.generation;
      return isCurrent && holding.includes('Ready') && holding.includes('Redundant');
    });

  async function login(service = 'rw'): Promise<ClientConfig> {
    const secret = await getObject(api, { kind: 'Secret', namespace, name: 'db-role-app' });
    const [password, ca] = [secretText(secret, 'password'), secretText(secret, 'ca.crt')];
    return { host: `db-${service}.${namespace}.svc`, user: 'app', database: 'app', password, ssl: { ca } };
  }

  return {
    namespace,
    selectors: { members: labels.instance, primary: `${labels.role}=primary` },
    manifests: async () =>
      JSON.stringify({ apiVersion: API_VERSION, kind: address.kind, metadata: { name: 'db' }, spec }),
    settled,
    login,
    switchOver: () =>
      create('PostgresOperation', namespace, {
        apiVersion: API_VERSION,
        kind: 'PostgresOperation',
        metadata: { generateName: 'switchover-' },
        spec: { cluster: 'db', type: 'Switchover' },
      }),
    pooledLogin: async () => {
      await patch(address, { spec: { poolers: [{ name: 'pooler', instances: 1 }] } });
      await settled();
      return login('pooler');
    },
  };
}
