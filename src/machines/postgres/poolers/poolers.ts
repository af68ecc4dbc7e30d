import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import type { EnsureLookup } from '../../../actors/postgres/access/ensure-lookup.ts';
import type { EnsurePoolerCertificates } from '../../../actors/postgres/certificates/ensure-pooler-certificates.ts';
import { labels } from '../../../api/common/names.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { type Pooler, poolerRefusal } from '../../../api/postgres/pooler-spec.ts';
import { isInForce, matchesSecret } from '../../../builders/common/drift.ts';
import { tlsSecretsOf } from '../../../builders/postgres/certificates.ts';
import { poolerDeployment, poolerSecret } from '../../../builders/postgres/pods/pooler.ts';
import { poolerAccess } from '../../../builders/postgres/rbac.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure, prune, remove } from '../../common/child-objects.ts';
import { checkForDrift } from '../access/drift.ts';
import { templateRefusal } from '../admission/admission.ts';
import { dataVersion, writerOf } from '../members/health.ts';
import type { Rule } from '../types.ts';

function certificates(observation: Observation): Decision<EnsurePoolerCertificates>[] {
  const { tls } = tlsSecretsOf(observation);
  const name = names.poolers(observation.cluster.name);
  if (!tls || matchesSecret(poolerSecret(observation.cluster, tls), childOf(observation, 'Secret', name))) return [];
  return [
    { reason: 'Giving the poolers their certificates', command: { type: 'EnsurePoolerCertificates', subject: name } },
  ];
}

export const poolers: Rule<EnsurePoolerCertificates | EnsureResource | RemoveResource> = (observation) => {
  const { cluster, children, poolerPods } = observation;
  const all = cluster.spec.poolers;
  const pruned = prune(
    observation,
    'Deployment',
    all.map((pooler) => poolerDeployment(cluster, pooler)),
  );
  if (all.length === 0) {
    // Pods that are draining still follow the primary.
    const shared =
      poolerPods.length > 0 ? [] : children.filter(({ metadata }) => metadata.name === names.poolers(cluster.name));
    return [...pruned, ...shared.flatMap((object) => remove(object, 'the spec has no pooler'))];
  }
  const needed = [
    ...poolerAccess(cluster).flatMap((manifest) => ensure(observation, manifest)),
    ...certificates(observation),
  ];
  const mayStart =
    needed.length === 0 && childOf(observation, 'Secret', names.poolers(cluster.name)) && !templateRefusal(observation);
  const usable = mayStart ? all.filter((pooler) => !poolerRefusal(pooler)) : [];
  return [...needed, ...pruned, ...usable.flatMap((pooler) => ensure(observation, poolerDeployment(cluster, pooler)))];
};

export const poolerLookup: Rule<EnsureLookup> = (observation) => {
  const primary = writerOf(observation);
  if (observation.cluster.spec.poolers.length === 0 || !primary?.pod?.reachable) return undefined;
  return checkForDrift(
    observation,
    { key: 'lookup', inputs: dataVersion(observation) },
    { type: 'EnsureLookup', primary: primary.name },
    "Checking the poolers' login",
  );
};

function isRolledOut(observation: Observation, pooler: Pooler): boolean {
  const wanted = poolerDeployment(observation.cluster, pooler);
  const live = childOf(observation, 'Deployment', wanted.metadata.name);
  if (!live || !isInForce(wanted, live) || live.status?.observedGeneration !== live.metadata.generation) return false;
  const { replicas = 0, updatedReplicas = 0, readyReplicas = 0 } = live.status ?? {};
  return [replicas, updatedReplicas, readyReplicas].every((count) => count === pooler.instances);
}

function problemOf(observation: Observation, pooler: Pooler): ReportedProblem | undefined {
  const refusal = poolerRefusal(pooler);
  if (refusal)
    return { cause: 'BadPooler', stalled: true, reason: `The pooler ${pooler.name} is not applied: ${refusal}` };
  if (isRolledOut(observation, pooler)) return undefined;
  const pods = observation.poolerPods.filter(({ object }) => object.metadata.labels?.[labels.pooler] === pooler.name);
  const deployment = childOf(observation, 'Deployment', names.service(observation.cluster.name, pooler.name));
  const failure = deployment?.status?.conditions?.find(
    ({ type, status }) => type === 'ReplicaFailure' && status === 'True',
  );
  const problem =
    pods.find((pod) => pod.problem)?.problem ?? (failure && { cause: 'PodRefused', message: failure.message });
  return (
    problem && {
      cause: problem.cause,
      stalled: false,
      reason: `A pod of the pooler ${pooler.name} is down: ${problem.message}`,
    }
  );
}

/** It keeps the cluster from being Ready, and holds up nothing. */
export function poolerProblem(observation: Observation): ReportedProblem | undefined {
  return observation.cluster.spec.poolers.map((pooler) => problemOf(observation, pooler)).find(Boolean);
}

export const awaitPoolers: Rule = (observation) => {
  const late = observation.cluster.spec.poolers.find(
    (pooler) => !isRolledOut(observation, pooler) && !problemOf(observation, pooler),
  );
  return late && { reason: `Waiting for the pods of the pooler ${late.name}` };
};

/** As with an instance, that is drift, so upkeep starts them again when the pause ends. */
export const stopPoolers: Rule<StopInstance> = (observation) =>
  observation.children.flatMap(({ kind, metadata: { name } }): Decision<StopInstance>[] => {
    const live = kind === 'Deployment' ? childOf(observation, kind, name) : undefined;
    if (!live || live.spec?.replicas === 0) return [];
    return [
      {
        reason: `Stopping the pooler ${name} to hibernate`,
        command: { type: 'StopInstance', subject: name, instance: name, target: referenceTo(live) },
      },
    ];
  });

export function describeMD5Roles({ cluster: { spec, status } }: Observation): string | undefined {
  const roles = spec.poolers.length > 0 ? status.md5Roles?.join(', ') : undefined;
  return roles && `No pooler can log in the roles ${roles}, which have MD5 passwords: set each password again`;
}
