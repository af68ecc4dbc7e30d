import { z } from 'zod';
import { annotations, labels } from '../../api/common/names.ts';
import { dataClaimOf, type Live, type LiveObject, type Manifest } from '../../api/common/objects.ts';
import { instanceOn } from '../../api/postgres/admitted-hosts.ts';
import type { AdmittedHost } from '../../api/postgres/cluster-status.ts';
import { groupOf } from '../../api/postgres/groups.ts';
import type { HostedCluster } from '../../api/postgres/host-names.ts';
import { CONTAINER, names } from '../../api/postgres/names.ts';
import { unusedVolumeName } from '../../api/postgres/versions.ts';
import { volumeClaim } from '../../builders/common/volume-claim.ts';
import { podOfWorkload } from '../../builders/postgres/hosts/pods.ts';
import { inheritedPodMetadata, statefulSet } from '../../builders/postgres/pods/pod-template.ts';
import type { Scratch } from '../../builders/postgres/pods/scratch-pod.ts';
import { digest } from '../../lib/digest.ts';
import { amountOf } from '../../lib/quantity.ts';
import { readJson } from '../../lib/read-json.ts';
import { MINUTE, timestamp } from '../../lib/time.ts';
import type { Container, EtcdState, HostFacts } from '../../observe/postgres/host-report.ts';
import { OUT_OF_REACH } from '../../observe/postgres/observation.ts';

// What is on a host, as the workloads, claims and pods that every rule goes by.

export interface HostInputs {
  cluster: HostedCluster;
  host: AdmittedHost;
  /** The last, however old. */
  facts?: HostFacts;
  /** Why that is not current. */
  silence?: string;
  etcd?: EtcdState;
  now: number;
}

const member = z.object({ state: z.string(), role: z.string() });

const identified = (manifest: Manifest, uid: string): LiveObject => ({
  ...manifest,
  metadata: { ...manifest.metadata, uid, resourceVersion: '0' },
});

export const instanceOfClaim = (claim: string): string => claim.replace(/\.\d+$/, '');

/** The volume of a restore or an upgrade that has lost its record must not be taken for the instance's newest. */
function restoreOnto({ status }: HostedCluster, name: string, records: LiveObject[]): Scratch | undefined {
  const { restore, upgrade } = status;
  if (upgrade && !upgrade.from.volumes && name === names.volume(upgrade.instance, upgrade.generation))
    return { purpose: 'upgrade', of: upgrade.id };
  if (!restore || name !== names.volume(restore.instance, restore.generation)) return undefined;
  const isTakenOver =
    ['swapping', 'starting'].includes(restore.stage) ||
    (records as Live<'StatefulSet'>[]).some(({ spec }) => dataClaimOf(spec?.template?.spec) === name);
  return isTakenOver ? undefined : { purpose: 'restore', of: restore.operation };
}

function claimsOf({ cluster, host }: HostInputs, { records, volumes }: HostFacts): LiveObject[] {
  const recorded = records.filter(({ kind }) => kind === 'PersistentVolumeClaim');
  const found = volumes
    .filter((name) => recorded.every(({ metadata }) => metadata.name !== name))
    .filter((name) => instanceOfClaim(name) === instanceOn(cluster, host))
    .map((name) => {
      const scratch = restoreOnto(cluster, name, records);
      const { metadata, ...rest } = volumeClaim(cluster, {
        name,
        instance: instanceOn(cluster, host),
        bytes: 1,
        scratch,
      });
      const marks = scratch ? metadata.annotations : {};
      return identified({ ...rest, metadata: { ...metadata, annotations: marks } }, digest([host.address, name]));
    });
  // Each is a directory, and so as large as the disk.
  const storage = String(amountOf(cluster.spec.storage.size));
  return [...recorded, ...found].map((claim) => ({
    ...claim,
    spec: { volumeName: claim.metadata.name, resources: { requests: { storage } } },
    status: { capacity: { storage }, phase: volumes.includes(claim.metadata.name) ? 'Bound' : 'Lost' },
  }));
}

function stateOf({ facts, silence }: HostInputs, pod: Manifest, container?: Container): object {
  if (silence) return { waiting: { reason: OUT_OF_REACH, message: silence } };
  if (container?.state === 'running') return { running: { startedAt: timestamp(container.startedAt) } };
  if (container?.restarts) return { terminated: { exitCode: 1, message: container.lastWords } };
  const { image, message } = facts?.pullProblem ?? {};
  const isUnpulled = !container && image === (pod as Live<'Pod'>).spec?.containers[0]?.image;
  return { waiting: isUnpulled ? { reason: 'ErrImagePull', message } : { reason: 'ContainerCreating' } };
}

/** Where the host is silent, etcd still tells whether its Patroni runs. */
function memberOf({ etcd, silence }: HostInputs, name: string, container?: Container): string | undefined {
  const said = etcd?.keys[`members/${name}`];
  const runs = container?.state === 'running' && !container.volumeReport && said?.includes(container.incarnation);
  return silence || runs ? said : undefined;
}

function metadataOf(inputs: HostInputs, pod: Manifest, container?: Container): LiveObject['metadata'] {
  const { cluster, etcd, silence, now } = inputs;
  const { name, labels: marks = {} } = pod.metadata;
  const status = memberOf(inputs, name, container);
  const leads = etcd?.keys.leader === name && /primary|standby_leader/.test(readJson(member, status)?.role ?? '');
  const inherited = inheritedPodMetadata(cluster, groupOf(cluster, marks[labels.instance] ?? ''));
  const report = !silence && container?.state === 'running' && container.volumeReport;
  return {
    ...pod.metadata,
    uid: `pending ${digest(pod)}`,
    resourceVersion: '0',
    ...(container && { uid: container.id, creationTimestamp: timestamp(container.createdAt) }),
    // One on a silent host is past its grace, as a pod on a dead node is.
    deletionTimestamp: container?.stopping ? timestamp(silence ? 0 : now + MINUTE) : undefined,
    // Containers have no metadata to bring up to date, and their files are written at once.
    labels: { ...marks, ...inherited.labels, ...(leads && { [labels.role]: 'primary' }) },
    annotations: {
      ...pod.metadata.annotations,
      ...inherited.annotations,
      [annotations.refreshedAt]: timestamp(now + MINUTE),
      ...(status && { status }),
      ...(report && { [annotations.volumeReport]: report }),
    },
  };
}

function podOf(inputs: HostInputs, pod: Manifest, container?: Container): LiveObject {
  const metadata = metadataOf(inputs, pod, container);
  const isScratch = !!metadata.labels?.[labels.scratch];
  const isReady = isScratch
    ? !inputs.silence && container?.state === 'running'
    : readJson(member, metadata.annotations?.status)?.state === 'running';
  return {
    ...pod,
    metadata,
    spec: { ...(pod.spec as object), nodeName: inputs.host.address },
    status: {
      phase: isScratch && container?.state === 'exited' ? 'Failed' : 'Running',
      conditions: [{ type: 'Ready', status: isReady ? 'True' : 'False' }],
      containerStatuses: [
        { name: CONTAINER, restartCount: container?.restarts ?? 0, state: stateOf(inputs, pod, container) },
      ],
    },
  };
}

/** A host that was never seen is taken to hold what it should, and above all not to be empty. */
function presumed({ cluster, host }: HostInputs): HostFacts | undefined {
  const name = instanceOn(cluster, host);
  if (host.role === 'witness') return undefined;
  const volume = unusedVolumeName(cluster.status, name, name);
  const records = [identified(statefulSet(cluster, name, volume), name)];
  return { records, volumes: [volume], containers: [] as Container[] } as HostFacts;
}

export function objectsOn(inputs: HostInputs): LiveObject[] {
  const { cluster, host, etcd, silence } = inputs;
  const isSpokenFor = !!etcd?.keys[`members/${names.pod(instanceOn(cluster, host))}`];
  // Nothing is waited for of a dead host that the spec has let go of.
  if (silence && (cluster.status.state === 'Deleting' || (host.leaving && etcd && !isSpokenFor))) return [];
  const facts = inputs.facts ?? presumed(inputs);
  if (!facts) return [];
  const containers = facts.containers.filter(({ pod, clusterUID }) => pod && clusterUID === cluster.uid);
  const workloads = facts.records.filter(({ kind }) => kind === 'StatefulSet') as Live<'StatefulSet'>[];
  const claims = claimsOf(inputs, facts);
  const canStart = (pod: Manifest): boolean =>
    claims.some(
      ({ metadata }) =>
        metadata.name === dataClaimOf(pod.spec as never) &&
        !metadata.deletionTimestamp &&
        facts.volumes.includes(metadata.name),
    );
  const pending = workloads
    .filter(({ spec }) => spec?.replicas)
    .map(podOfWorkload)
    .filter((pod) => canStart(pod) && containers.every(({ name }) => name !== pod.metadata.name));
  const pods = [
    ...containers.map((container) => podOf(inputs, container.pod as Manifest, container)),
    ...pending.map((pod) => podOf(inputs, pod)),
  ];
  const counted = workloads.map((workload) => ({
    ...workload,
    status: { replicas: pods.filter(({ metadata }) => metadata.name === names.pod(workload.metadata.name)).length },
  }));
  return [...claims, ...counted, ...pods].map((object) => ({ ...object, ownedFields: '{}' }));
}
