import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { CommonCluster } from '../../../api/common/cluster.ts';
import { annotations } from '../../../api/common/names.ts';
import { dataClaimOf, type LiveObject, type Manifest } from '../../../api/common/objects.ts';
import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure } from '../child-objects.ts';

/** What an instance should now run. */
export interface Template {
  hash: string;
  /** Built only when it is needed. */
  workload: () => Manifest;
}

function isCurrent({ volume }: CommonInstance, { hash }: Template, found?: string, claim?: string): boolean {
  return found === hash && claim === (volume?.name ?? claim);
}

/** Its pod was made from another template, or for another volume, than it should now have. */
export function hasStalePod(instance: CommonInstance, template: Template): boolean {
  const { pod } = instance;
  return !!pod && !isCurrent(instance, template, pod.templateHash, pod.volume);
}

/**
 * A new template reaches a workload only when that instance's turn comes. Until then a pod that dies comes back
 * as it was, and not as a template that nothing has proven.
 */
function awaitsItsTurn(instance: CommonInstance, template: Template): boolean {
  const { workload, pod } = instance;
  const { metadata, spec } = workload?.spec?.template ?? {};
  if (workload?.spec?.replicas !== 1) return false;
  if (isCurrent(instance, template, metadata?.annotations?.[annotations.templateHash], dataClaimOf(spec))) return false;
  // With no pod, it is either between two of them or cannot make one.
  return pod ? hasStalePod(instance, template) : !!workload.status?.replicas;
}

/** What each workload was last found right for. Building its template is most of the cost of an observation. */
const rightFor = new WeakMap<LiveObject, { cluster: CommonCluster; claim?: string; hash: string }>();

export function keepWorkload(
  observation: CommonObservation,
  instance: CommonInstance,
  template: Template,
): Decision<EnsureResource>[] {
  const [{ cluster }, { workload, volume }] = [observation, instance];
  const known = workload && rightFor.get(workload);
  if (known?.cluster === cluster && known.claim === volume?.name && known.hash === template.hash) return [];
  if (awaitsItsTurn(instance, template)) return [];
  const update = ensure(observation, template.workload());
  if (workload && update.length === 0) rightFor.set(workload, { cluster, claim: volume?.name, hash: template.hash });
  return update;
}

/** Gives the workload the current template. Once this says nothing, its pod may be replaced. */
export function takeTemplate(
  observation: CommonObservation,
  { name, workload, pod }: CommonInstance,
  template: Template,
): Decision<EnsureResource>[] {
  const update = ensure(observation, template.workload());
  // Its controller would otherwise make the next pod from the old template.
  const isTaken = update.length > 0 || !pod || workload?.status?.observedGeneration === workload?.metadata.generation;
  return isTaken ? update : [{ reason: `Waiting for the StatefulSet ${name} to take its template` }];
}
