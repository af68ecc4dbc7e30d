import { Container } from './container.ts';
import { timestamp } from './time.ts';

// Kubernetes's controllers and the kubelet. Each looks at the objects once a step.

const UNREADY_AFTER_MS = 6000;
export const ZONE = 'topology.kubernetes.io/zone';
const IN_ZONE_A = {
  required: { nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: 'In', values: ['a'] }] }] },
};

function warn({ api }, { metadata: { uid } }, reason, message) {
  const name = `${uid}.${reason}`;
  if (!api.get('Event', name))
    api.create({ kind: 'Event', metadata: { name }, type: 'Warning', involvedObject: { uid }, reason, message });
}

export const claimNameOf = (pod) =>
  pod.spec.volumes.find(({ name }) => name === 'data').persistentVolumeClaim?.claimName;

function collectGarbage({ api }) {
  for (const { kind, metadata } of api.all()) {
    const [owner] = metadata.ownerReferences ?? [];
    if (owner && api.get(owner.kind, owner.name)?.metadata.uid !== owner.uid) api.delete(kind, metadata.name);
  }
}

function runStatefulSets(world) {
  const { api } = world;
  for (const { metadata, spec, status } of api.list('StatefulSet')) {
    const { name, uid, generation } = metadata;
    const podName = `${name}-0`;
    if (spec.replicas === 0) api.delete('Pod', podName);
    else if (!api.get('Pod', podName) && world.suffers('the quota is used up'))
      warn(
        world,
        { metadata },
        'FailedCreate',
        `pods "${podName}" is forbidden: exceeded quota: team, requested: requests.memory=512Mi`,
      );
    else if (!api.get('Pod', podName)) {
      const ownerReferences = [{ kind: 'StatefulSet', name, uid }];
      const podMetadata = { ...spec.template.metadata, name: podName, ownerReferences };
      api.create({ apiVersion: 'v1', kind: 'Pod', metadata: podMetadata, spec: spec.template.spec });
    }
    const replicas = Number(!!api.get('Pod', podName));
    if (status?.replicas !== replicas || status.observedGeneration !== generation)
      api.patch('StatefulSet', name, { status: { replicas, observedGeneration: generation } });
  }
}

function runClaims(world) {
  const { api, volumes } = world;
  for (const { metadata, spec, status } of api.list('PersistentVolumeClaim')) {
    const { name, uid, deletionTimestamp } = metadata;
    const patch = (changes) => api.patch('PersistentVolumeClaim', name, changes);
    const { storage } = spec.resources.requests;
    const isToGrow = spec.volumeName && status?.capacity.storage !== storage;
    if (isToGrow && status && world.suffers('the driver refuses to resize'))
      warn(world, { metadata }, 'VolumeResizeFailed', 'rpc error: the modification limit has been reached');
    else if (isToGrow) patch({ status: { phase: 'Bound', capacity: { storage } } });
    if (!deletionTimestamp || api.list('Pod').some((pod) => pod.spec.nodeName && claimNameOf(pod) === name)) continue;
    patch({ metadata: { finalizers: null } });
    volumes.delete(uid);
  }
}

/** A claim gets its storage when its first pod is scheduled. */
function schedule(world, pod) {
  const { api, volumes, containers } = world;
  const [{ name, uid }, claimName] = [pod.metadata, claimNameOf(pod)];
  const claim = api.get('PersistentVolumeClaim', claimName);
  if (claimName && (!claim || claim.metadata.deletionTimestamp)) {
    const message = `persistentvolumeclaim "${claimName}" is missing or being deleted`;
    api.patch('Pod', name, { status: { conditions: [{ type: 'PodScheduled', status: 'False', message }] } });
    return;
  }
  if (claim?.spec.volumeName && world.suffers('the zone has no room')) {
    const message = '0/2 nodes are available: 1 Insufficient cpu, 1 node(s) had volume node affinity conflict';
    const [same] = pod.status?.conditions ?? [];
    const condition = {
      type: 'PodScheduled',
      status: 'False',
      reason: 'Unschedulable',
      message,
      lastTransitionTime: timestamp(),
    };
    api.patch('Pod', name, { status: { phase: 'Pending', conditions: [same ?? condition] } });
    return;
  }
  if (claim && !claim.spec.volumeName) {
    volumes.set(claim.metadata.uid, { name: claimName });
    api.create({ kind: 'PersistentVolume', metadata: { name: claim.metadata.uid }, spec: { nodeAffinity: IN_ZONE_A } });
    const annotations = { 'volume.kubernetes.io/selected-node': 'node' };
    api.patch(claim.kind, claimName, { metadata: { annotations }, spec: { volumeName: claim.metadata.uid } });
  }
  api.patch('Pod', name, { spec: { nodeName: 'node' }, status: { conditions: [] } });
  containers.set(name, new Container(world, pod, volumes.get(claim?.metadata.uid) ?? { name: uid }));
}

function reportStatus({ api }, pod, container) {
  const { startedAt, restartCount, answeredAt } = container;
  const isReady = !!startedAt && answeredAt >= startedAt && Date.now() - answeredAt < UNREADY_AFTER_MS;
  const summary = [startedAt, isReady].join();
  if (container.reported === summary) return;
  container.reported = summary;
  const status = isReady ? 'True' : 'False';
  const same = pod.status?.conditions?.find((each) => each.type === 'Ready' && each.status === status);
  const waiting = container.isImageMissing
    ? { reason: 'ImagePullBackOff', message: 'not found' }
    : { reason: 'ContainerCreating' };
  const state = startedAt ? { running: { startedAt: timestamp(startedAt) } } : { waiting };
  api.patch('Pod', pod.metadata.name, {
    status: {
      phase: startedAt || restartCount > 0 ? 'Running' : 'Pending',
      conditions: [same ?? { type: 'Ready', status, lastTransitionTime: timestamp() }],
      containerStatuses: [{ name: 'postgres', restartCount, state }],
    },
  });
}

function runKubelet(world) {
  const { api, containers } = world;
  for (const pod of api.list('Pod')) {
    const { name, deletionTimestamp } = pod.metadata;
    const container = containers.get(name);
    if (!container) {
      schedule(world, pod);
      continue;
    }
    if (deletionTimestamp) container.terminate();
    if (!container.startedAt && !deletionTimestamp && world.suffers('volumes do not attach'))
      warn(world, pod, 'FailedAttachVolume', 'Multi-Attach error: the volume is in use on another node');
    else container.step();
    reportStatus(world, pod, container);
    if (!container.hasEnded) continue;
    containers.delete(name);
    api.patch('Pod', name, { metadata: { deletionGracePeriodSeconds: 0 } });
  }
}

export const controllers = [collectGarbage, runKubelet, runClaims, runStatefulSets];
