import { setTimeout as sleep } from 'node:timers/promises';
import { labels } from '../../src/api/common/names.ts';
import type { Live } from '../../src/api/common/objects.ts';
import type { ServerReport } from '../../src/api/postgres/contract/server-report.ts';
import { CONTAINER, names, type StoreKey } from '../../src/api/postgres/names.ts';
import { LEASE_SECONDS, LOOP_SECONDS } from '../../src/builders/postgres/configuration/patroni-dynamic.ts';
import { getObject } from '../../src/kube/read.ts';
import { messageOf } from '../../src/lib/message.ts';
import { timestamp } from '../../src/lib/time.ts';
import { observeStore } from '../../src/observe/postgres/store.ts';
import { api, create, patch, say, secondsSince, until } from '../support.ts';
import type { Side } from './side.ts';

// What Kubernetes's controllers and Patroni would write for a healthy cluster whose first instance leads.

export const NAMESPACE = 'default';
export const NODE = 'n1';
const LOOP_MS = LOOP_SECONDS * 1000;
const LSN = 50_331_648;

function annotate(cluster: string, key: StoreKey, annotations: Record<string, string>): Promise<unknown> {
  const name = names.store(cluster, key);
  return patch({ kind: 'ConfigMap', namespace: NAMESPACE, name }, { metadata: { annotations } });
}

async function bindClaim(name: string): Promise<void> {
  const claim = { kind: 'PersistentVolumeClaim', namespace: NAMESPACE, name } as const;
  const annotations = { 'volume.kubernetes.io/selected-node': NODE };
  await patch(claim, { metadata: { annotations }, spec: { volumeName: name } });
  await patch(claim, { status: { phase: 'Bound', capacity: { storage: '1Gi' } } }, '/status');
}

function podStatus(image?: string): object {
  // As in a fleet that has run for some time, and has settled.
  const since = timestamp(Date.now() - 3_600_000);
  const types = ['PodReadyToStartContainers', 'Initialized', 'Ready', 'ContainersReady', 'PodScheduled'];
  return {
    phase: 'Running',
    podIP: '10.244.1.2',
    conditions: types.map((type) => ({ type, status: 'True', lastTransitionTime: since })),
    containerStatuses: [
      {
        name: CONTAINER,
        image,
        imageID: image,
        ready: true,
        restartCount: 0,
        state: { running: { startedAt: since } },
      },
    ],
  };
}

export async function loadedSettings(cluster: string): Promise<string | null> {
  const config = await getObject(api, {
    kind: 'ConfigMap',
    namespace: NAMESPACE,
    name: names.store(cluster, 'config'),
  });
  return observeStore(cluster, config ? [config] : []).settingsVersion ?? null;
}

function recordOf(side: Side, pod: string, settingsVersion: string | null): string {
  const leads = pod.endsWith('-1-0');
  const member = { state: 'running', role: leads ? 'primary' : 'replica', timeline: 1, xlog_location: LSN };
  const report = { startedAt: 1, settingsVersion, lostSlots: [], percentUsed: 10, walBytes: 2 ** 25 };
  const serverReport: ServerReport = leads ? { ...report, catalogs: '1' } : report;
  return JSON.stringify({
    ...member,
    ...(!leads && { replication_state: 'streaming' }),
    ...(side === 'current' && { writeCheck: { slots: [] }, serverReport }),
  });
}

export function reportSettings(name: string, settingsVersion: string | null): Promise<unknown> {
  const annotations = { status: recordOf('current', name, settingsVersion) };
  return patch({ kind: 'Pod', namespace: NAMESPACE, name }, { metadata: { annotations } });
}

export async function startMember(side: Side, { metadata }: Live<'StatefulSet'>): Promise<void> {
  // A watch's copy has lost most of the pod's template.
  const { spec } = (await getObject(api, { kind: 'StatefulSet', namespace: NAMESPACE, name: metadata.name })) ?? {};
  const [cluster, name] = [metadata.labels?.[labels.cluster] ?? '', names.pod(metadata.name)];
  const leads = metadata.name === names.instance(cluster, 1);
  const role = leads ? 'primary' : 'replica';
  const status = recordOf(side, name, await loadedSettings(cluster));
  const { metadata: marks, spec: pod } = spec?.template ?? {};
  await bindClaim(metadata.name);
  if (leads) {
    await annotate(cluster, 'config', { initialize: '7000000000000000001' });
    // It lasts while the fleet is being made, which goes faster without renewals.
    await annotate(cluster, 'leader', { leader: name, ttl: '86400', renewTime: new Date().toISOString() });
    await annotate(cluster, 'sync', { leader: name, sync_standby: names.pod(names.instance(cluster, 2)) });
  }
  await create('Pod', NAMESPACE, {
    metadata: {
      name,
      labels: { ...marks?.labels, [labels.role]: role },
      annotations: { ...marks?.annotations, status },
    },
    spec: { ...pod, nodeName: NODE },
  });
  await patch({ kind: 'Pod', namespace: NAMESPACE, name }, { status: podStatus(pod?.containers[0]?.image) }, '/status');
  const counts = { observedGeneration: metadata.generation, replicas: 1 };
  await patch({ kind: 'StatefulSet', namespace: NAMESPACE, name: metadata.name }, { status: counts }, '/status');
}

/** Renews each cluster's lock once a loop, evenly spread, and at the end leaves locks that last. Gives the rate that it kept. */
export async function renewLocks(clusters: string[], signal: AbortSignal): Promise<number> {
  const start = performance.now();
  let [renewals, perSecond] = [0, 0];
  signal.addEventListener('abort', () => (perSecond = renewals / secondsSince(start)));
  const renew = (cluster: string, ttl: number): Promise<unknown> =>
    annotate(cluster, 'leader', { ttl: String(ttl), renewTime: new Date().toISOString(), optime: String(LSN) });
  await Promise.all(
    clusters.map(async (cluster, index) => {
      await sleep((index * LOOP_MS) / clusters.length);
      while (!signal.aborted) {
        const renewal = renew(cluster, LEASE_SECONDS).then(
          () => renewals++,
          (error: unknown) => say(`The lock of ${cluster} was not renewed: ${messageOf(error)}`),
        );
        await Promise.all([renewal, sleep(LOOP_MS)]);
      }
      await until('a lock that lasts', () => renew(cluster, 86_400));
    }),
  );
  return perSecond;
}
