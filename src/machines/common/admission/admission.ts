import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { SetFinalizer } from '../../../actors/common/set-finalizer.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import { childNames } from '../../../api/common/child-names.ts';
import { type CommonCluster, uniqueNameOf } from '../../../api/common/cluster.ts';
import { FINALIZER } from '../../../api/common/names.ts';
import type { LiveObject, Manifest } from '../../../api/common/objects.ts';
import { child } from '../../../builders/common/child.ts';
import { containersIn } from '../../../builders/common/pod-intent.ts';
import { canonical } from '../../../lib/digest.ts';
import { memoizeLast } from '../../../lib/memoize.ts';
import { MiB } from '../../../lib/quantity.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import { observeCommonPod } from '../../../observe/common/pod.ts';
import type { CommonRule, Decision, RuleResult } from '../../cluster/types.ts';
import { ensure, remove } from '../child-objects.ts';
import { stalled } from '../decisions.ts';

const hasFinalizer = ({ resource }: CommonObservation): boolean => !!resource.metadata.finalizers?.includes(FINALIZER);

/** Nothing is made before this holds. */
export function isAdmittedWith(observation: CommonObservation, imageToPin?: string): boolean {
  return (
    !observation.invalid &&
    hasFinalizer(observation) &&
    !imageToPin &&
    observation.leftovers.length === 0 &&
    observation.instances.some(({ wanted }) => wanted)
  );
}

export const refuseInvalidSpec: CommonRule = ({ invalid, invalidEdit, cluster }) => {
  if (invalidEdit)
    return stalled('InvalidSpec', `${invalidEdit}. The last valid spec stays in force until that is corrected`);
  if (!invalid) return undefined;
  const stopped = '. No valid spec is on record, so backups and repairs have stopped until that is corrected';
  return stalled('InvalidSpec', invalid + (cluster.status.dataID ? stopped : ''));
};

const appliedSpecOf = memoizeLast((cluster: CommonCluster, spec: unknown): Manifest => {
  const text = canonical(spec);
  // A ConfigMap holds no more.
  const data = Buffer.byteLength(text) < MiB ? { spec: text } : {};
  return child(cluster, { kind: 'ConfigMap', name: childNames.appliedSpec(uniqueNameOf(cluster)), body: { data } });
});

export const noteAppliedSpec: CommonRule<EnsureResource> = (observation) =>
  observation.invalidEdit
    ? undefined
    : ensure(observation, appliedSpecOf(observation.cluster, observation.resource.spec));

/** A backup tool may have restored the pod with an init container, which holds it while its volume is filled. */
function isBeingFilled(object: LiveObject, { cluster, now }: CommonObservation): boolean {
  const pod = object.kind === 'Pod' ? observeCommonPod(object, cluster.engine.container, now) : undefined;
  return !!pod?.volume && pod.initializing && !pod.terminating;
}

export function admitWith(
  observation: CommonObservation,
  imageToPin?: string,
): RuleResult<RemoveResource | SetFinalizer | WriteStatus> {
  const { leftovers } = observation;
  if (!hasFinalizer(observation)) {
    return { reason: 'Adding the finalizer', command: { type: 'SetFinalizer', subject: 'finalizer', present: true } };
  }
  if (imageToPin) {
    const changes = { image: imageToPin };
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
  const filling = leftovers.find((object) => isBeingFilled(object, observation));
  if (filling) {
    const reason = `Waiting for the init containers of ${filling.metadata.name}, which may be filling its volume. If they are not, delete that pod`;
    // With no gate to read, a pod that is filled first cannot start by records that are out of date.
    return [...removals(leftovers.filter(({ kind }) => kind === 'ConfigMap')), { reason, isLengthy: true }];
  }
  return [
    ...removals(workloadsFirst),
    { reason: `Waiting for ${first.kind} ${first.metadata.name}, of an earlier cluster of this name, to go` },
  ];
}

/** Why the operator's settings forbid these pods, if they do. */
export function refuseTemplates(
  cluster: CommonCluster,
  templates: { podTemplate?: Record<string, unknown>; own?: string }[],
): Decision | undefined {
  const added = (list: string): Record<string, unknown>[] =>
    templates.flatMap(({ podTemplate = {}, own = cluster.engine.container }) =>
      containersIn(podTemplate, list).filter(({ name }) => name !== own),
    );
  const init = added('initContainers');
  const [sidecar] = [...added('containers'), ...init.filter(({ restartPolicy }) => restartPolicy === 'Always')];
  const refuse = (what: string, name: unknown, setting: string): Decision =>
    stalled('TemplateRefused', `podTemplate adds the ${what} ${String(name)}, but the operator's ${setting} is false`);
  if (sidecar && !cluster.settings.allowSidecars) return refuse('sidecar', sidecar.name, 'allowSidecars');
  if (init[0] && !cluster.settings.allowInitContainers)
    return refuse('init container', init[0].name, 'allowInitContainers');
  return undefined;
}
