import { annotations } from '../../api/names.ts';
import { type Manifest, referenceTo } from '../../api/objects.ts';
import type { Instance, Observation } from '../../api/observation.ts';
import { podIntent, templateHash } from '../../builders/pod-intent.ts';
import { statefulSet } from '../../builders/stateful-set.ts';
import type { Verdict } from '../chart-types.ts';
import { templateRefusal } from './admission.ts';
import { isUp, leaderOf } from './health.ts';
import { hasFoundation } from './resources.ts';
import { announce, ensure, type Rule } from './rule.ts';

export function workloadOf({ cluster }: Observation, { name, volume }: Instance): Manifest {
  return statefulSet(cluster, name, volume?.name ?? name);
}

/** Its pod was made from another template than the spec now gives. */
export function isStale({ cluster }: Observation, { process }: Instance): boolean {
  return !!process && process.templateHash !== templateHash(podIntent(cluster));
}

/**
 * A new template reaches a workload only when that instance's turn comes. Until then a pod that dies comes back
 * as it was, and not as a template that nothing has proven.
 */
function awaitsItsTurn(observation: Observation, instance: Instance): boolean {
  const { workload, process } = instance;
  const applied = workload?.spec?.template.metadata?.annotations?.[annotations.templateHash];
  if (workload?.spec?.replicas !== 1 || applied === templateHash(podIntent(observation.cluster))) return false;
  // With no pod, it is either between two of them or cannot make one.
  return process ? isStale(observation, instance) : !!workload.status?.replicas;
}

export const workloads: Rule = (observation) => {
  const refusal = templateRefusal(observation);
  if (refusal || !hasFoundation(observation)) return undefined;
  return observation.instances
    .filter((instance) => instance.volume && !instance.volume.terminating && !awaitsItsTurn(observation, instance))
    .flatMap((instance) => ensure(observation, workloadOf(observation, instance)));
};

/** Gives the workload the current template, and then has it replace its pod. */
export function replace(observation: Observation, instance: Instance, why: string): Verdict[] {
  const { name, workload, process } = instance;
  const update = ensure(observation, workloadOf(observation, instance));
  if (update.length > 0 || !process) return update;
  // Its controller would otherwise make the next pod from the old template.
  if (workload?.status?.observedGeneration !== workload?.metadata.generation) {
    return [{ reason: `Waiting for the StatefulSet ${name} to take its template` }];
  }
  const reason = `Restarting ${name}: ${why}`;
  const target = referenceTo(process.object);
  return [
    {
      reason,
      command: { type: 'RestartInstance', subject: name, instance: name, target, notices: announce('Restart', reason) },
    },
  ];
}

/** An instance that is down anyway takes a new template at once, unless that template has just failed another. */
export const repairBroken: Rule = (observation) => {
  const { instances } = observation;
  if (templateRefusal(observation)) return undefined;
  const isTrying = (instance: Instance): boolean =>
    !!instance.process && !isStale(observation, instance) && !instance.process.steady;
  const broken = instances.find(
    (instance) =>
      isStale(observation, instance) &&
      !instance.process?.terminating &&
      !isUp(observation, instance) &&
      (instance !== leaderOf(observation) || !instance.process?.steady),
  );
  return broken && !instances.some(isTrying)
    ? replace(observation, broken, 'it is down, and its template has changed')
    : undefined;
};

/** A claim that was deleted only goes, and is only made again, once its pod has let go of it. */
export const releaseDeletedVolume: Rule = (observation) => {
  const leader = leaderOf(observation);
  const holder = observation.instances.find(
    (instance) =>
      instance.volume?.terminating && instance !== leader && instance.process?.node && !instance.process.terminating,
  );
  return leader && holder ? replace(observation, holder, 'its volume was deleted') : undefined;
};
