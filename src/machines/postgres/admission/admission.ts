import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { SetFinalizer } from '../../../actors/common/set-finalizer.ts';
import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import { FINALIZER } from '../../../api/common/names.ts';
import type { LiveObject, Manifest } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { CONTAINER, names } from '../../../api/postgres/names.ts';
import { configuredImage, declaredOf } from '../../../api/postgres/versions.ts';
import { child } from '../../../builders/postgres/child.ts';
import { containersIn } from '../../../builders/postgres/pods/pod-intent.ts';
import { POOLER_CONTAINER } from '../../../builders/postgres/pods/pooler.ts';
import { canonical } from '../../../lib/digest.ts';
import { memoizeLast } from '../../../lib/memoize.ts';
import { MiB } from '../../../lib/quantity.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { observePod } from '../../../observe/postgres/pod.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure, remove } from '../../common/child-objects.ts';
import { stalled } from '../../common/decisions.ts';
import type { Rule } from '../types.ts';

const hasFinalizer = ({ resource }: Observation): boolean => !!resource.metadata.finalizers?.includes(FINALIZER);

const imageToPin = ({ spec, settings }: Cluster): string =>
  configuredImage(settings, spec.version) ?? settings.defaultImage;

/** Until there is data, the pin follows `version`. */
function needsPin({ cluster, store: { gate, unreadable } }: Observation): boolean {
  const { image, systemID, source } = cluster.status;
  const hasData = systemID ?? gate.first ?? gate.open ?? (unreadable || (source && source.phase !== 'Failed'));
  return !declaredOf(cluster).image && (!image || (!hasData && image !== imageToPin(cluster)));
}

/** Nothing is made before this holds. */
export function isAdmitted(observation: Observation): boolean {
  return (
    !observation.invalid &&
    hasFinalizer(observation) &&
    !needsPin(observation) &&
    observation.leftovers.length === 0 &&
    observation.instances.some(({ wanted }) => wanted)
  );
}

export const refuseInvalidSpec: Rule = ({ invalid, invalidEdit }) => {
  if (invalidEdit)
    return stalled('InvalidSpec', `${invalidEdit}. The last valid spec stays in force until that is corrected`);
  return invalid ? stalled('InvalidSpec', invalid) : undefined;
};

const appliedSpecOf = memoizeLast((cluster: Cluster, spec: unknown): Manifest => {
  const text = canonical(spec);
  // A ConfigMap holds no more.
  const data = Buffer.byteLength(text) < MiB ? { spec: text } : {};
  return child(cluster, { kind: 'ConfigMap', name: names.appliedSpec(cluster.name), body: { data } });
});

export const noteAppliedSpec: Rule<EnsureResource> = (observation) =>
  observation.invalidEdit
    ? undefined
    : ensure(observation, appliedSpecOf(observation.cluster, observation.resource.spec));

/** A backup tool may have restored the pod with an init container, which holds it while its volume is filled. */
function isBeingFilled(object: LiveObject, now: number): boolean {
  const pod = object.kind === 'Pod' ? observePod(object, now) : undefined;
  return !!pod?.volume && pod.initializing && !pod.terminating;
}

export const admit: Rule<RemoveResource | SetFinalizer | WriteStatus> = (observation) => {
  const { leftovers, cluster } = observation;
  if (!hasFinalizer(observation)) {
    return { reason: 'Adding the finalizer', command: { type: 'SetFinalizer', subject: 'finalizer', present: true } };
  }
  if (needsPin(observation)) {
    const changes = { image: imageToPin(cluster) };
    return {
      reason: `Pinning the image ${changes.image}`,
      command: { type: 'WriteStatus', subject: 'image', changes },
    };
  }
  const [first] = leftovers;
  if (!first) return undefined;
  // A pod that went before its workload would only be replaced.
  const workloadsFirst = leftovers.toSorted(
    (a, b) => Number(b.apiVersion === 'apps/v1') - Number(a.apiVersion === 'apps/v1'),
  );
  const removals = (objects: LiveObject[]): Decision<RemoveResource>[] =>
    objects.flatMap((object) => remove(object, 'it belongs to an earlier cluster of this name'));
  const filling = leftovers.find((object) => isBeingFilled(object, observation.now));
  if (filling) {
    const reason = `Waiting for the init containers of ${filling.metadata.name}, which may be filling its volume. If they are not, delete that pod`;
    // With no gate to read, a pod that is filled first cannot start by records that are out of date.
    return [...removals(leftovers.filter(({ kind }) => kind === 'ConfigMap')), { reason, isLengthy: true }];
  }
  return [
    ...removals(workloadsFirst),
    { reason: `Waiting for ${first.kind} ${first.metadata.name}, of an earlier cluster of this name, to go` },
  ];
};

/** Why the operator's settings forbid these pods, if they do. */
export function templateRefusal({ cluster }: Observation): Decision | undefined {
  const templates = [
    ...[cluster.spec, ...cluster.spec.readReplicas].map(({ podTemplate = {} }) => ({ podTemplate, own: CONTAINER })),
    ...cluster.spec.poolers.map(({ podTemplate = {} }) => ({ podTemplate, own: POOLER_CONTAINER })),
  ];
  const added = (list: string): Record<string, unknown>[] =>
    templates.flatMap(({ podTemplate, own }) => containersIn(podTemplate, list).filter(({ name }) => name !== own));
  const init = added('initContainers');
  const [sidecar] = [...added('containers'), ...init.filter(({ restartPolicy }) => restartPolicy === 'Always')];
  const refuse = (what: string, name: unknown, setting: string): Decision =>
    stalled('TemplateRefused', `podTemplate adds the ${what} ${String(name)}, but the operator's ${setting} is false`);
  if (sidecar && !cluster.settings.allowSidecars) return refuse('sidecar', sidecar.name, 'allowSidecars');
  if (init[0] && !cluster.settings.allowInitContainers)
    return refuse('init container', init[0].name, 'allowInitContainers');
  return undefined;
}
