import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { SetFinalizer } from '../../../actors/common/set-finalizer.ts';
import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import { FINALIZER } from '../../../api/common/names.ts';
import { CONTAINER } from '../../../api/postgres/names.ts';
import { containersIn } from '../../../builders/postgres/pods/pod-intent.ts';
import { POOLER_CONTAINER } from '../../../builders/postgres/pods/pooler.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { stalled } from '../../common/decisions.ts';
import type { Rule } from '../types.ts';

const hasFinalizer = ({ resource }: Observation): boolean => !!resource.metadata.finalizers?.includes(FINALIZER);
const needsPin = ({ cluster }: Observation): boolean => !cluster.spec.image && !cluster.status.image;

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

export const refuseInvalidSpec: Rule = ({ invalid }) => (invalid ? stalled('InvalidSpec', invalid) : undefined);

export const admit: Rule<RemoveResource | SetFinalizer | WriteStatus> = (observation) => {
  const { leftovers, cluster } = observation;
  if (!hasFinalizer(observation)) {
    return { reason: 'Adding the finalizer', command: { type: 'SetFinalizer', subject: 'finalizer', present: true } };
  }
  if (needsPin(observation)) {
    const changes = { image: cluster.settings.defaultImage };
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
  return [
    ...workloadsFirst.flatMap((object) => remove(object, 'it belongs to an earlier cluster of this name')),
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
