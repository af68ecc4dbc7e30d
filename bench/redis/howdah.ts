import { isReady } from '../../src/api/common/cluster-status.ts';
import type { CommonResource } from '../../src/api/common/cluster.ts';
import { API_VERSION } from '../../src/api/common/names.ts';
import { type Kind, secretText } from '../../src/api/common/objects.ts';
import { getObject } from '../../src/kube/read.ts';
import { api, create, patch, until } from '../support.ts';
import type { RedisSubject } from './subject.ts';

export function howdahGroup(namespace: string): RedisSubject {
  const address = { kind: 'RedisFailover', namespace, name: 'cache' } as const;
  const make = (kind: Kind, name: string, spec: object): Promise<unknown> =>
    create(kind, namespace, { apiVersion: API_VERSION, kind, metadata: { name }, spec });
  return {
    namespace,
    sentinelPod: 'cache-sentinel-1-0',
    start: () => make(address.kind, 'cache', { instances: 3, storage: { size: '1Gi' } }),
    settled: () =>
      until('Howdah to be ready', async () => {
        const { metadata, status = {} } = (await getObject(api, address)) as CommonResource;
        return status.observedGeneration === metadata.generation && isReady(status) ? `${status.primary}-0` : undefined;
      }),
    login: async () => {
      const secret = await getObject(api, { kind: 'Secret', namespace, name: 'cache-user-app' });
      const text = (key: string): string => secretText(secret, key);
      const sentinels = [{ host: text('sentinelHost'), port: 26379 }];
      return {
        sentinels,
        name: text('masterName'),
        sentinelPassword: text('sentinelPassword'),
        username: 'app',
        password: text('password'),
      };
    },
    switchOver: () => make('RedisOperation', `switchover-${Date.now()}`, { cluster: 'cache', type: 'Switchover' }),
    restartAll: () =>
      patch(address, {
        spec: {
          podTemplate: { spec: { containers: [{ name: 'redis', env: [{ name: 'EDIT', value: `${Date.now()}` }] }] } },
        },
      }),
  };
}
