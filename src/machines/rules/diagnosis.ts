import type { Instance, Observation } from '../../api/observation.ts';
import type { Verdict } from '../chart-types.ts';
import { templateRefusal } from './admission.ts';
import { isUp, leaderOf } from './health.ts';
import { type Rule, stalled, troubled } from './rule.ts';
import { fitsSpec } from './volumes.ts';
import { isStale } from './workloads.ts';

/** Scheduling fails for a moment whenever a claim is new. */
const TROUBLE_AFTER_MS = 5000;
/** An autoscaler or a registry gets this long. */
const STALLED_AFTER_MS = 5 * 60_000;

function storageProblem({ platform }: Observation, { name, volume }: Instance): Verdict | undefined {
  if (!volume || volume.bound) return undefined;
  if (!volume.className)
    return stalled(
      'NoStorageClass',
      `${name} has no volume: set storage.className, since there is no default storage class`,
    );
  if (platform.storageClasses.has(volume.className)) return undefined;
  return stalled('NoStorageClass', `${name} has no volume: the storage class ${volume.className} does not exist`);
}

function podProblem({ now }: Observation, { name, process, workload }: Instance): Verdict | undefined {
  if (process?.trouble) {
    const { cause, message, since } = process.trouble;
    if (now - since < TROUBLE_AFTER_MS) return undefined;
    return (now - since > STALLED_AFTER_MS ? stalled : troubled)(cause, `${name} is down: ${message}`);
  }
  const age = now - Date.parse(workload?.metadata.creationTimestamp ?? '');
  if (process || workload?.status?.replicas !== 0 || age < TROUBLE_AFTER_MS) return undefined;
  return { reason: `${name} has no pod. If that lasts, kubectl describe statefulset ${name} says why` };
}

function progressOf({ name, process }: Instance): string {
  if (!process?.reachable) return `Waiting for the pod of ${name} to ${process?.terminating ? 'stop' : 'start'}`;
  if (!process.member) return `Waiting for ${name} to start`;
  if (process.member.state !== 'running') return `Waiting for ${name}, where Patroni says "${process.member.state}"`;
  return process.ready
    ? `Waiting for ${name} to stream from the primary`
    : `Waiting for the pod of ${name} to be ready`;
}

/** Says what is wrong with these instances, or else how far the first has come. */
export function explain(observation: Observation, down: Instance[]): Verdict | undefined {
  const found = down.flatMap(
    (instance) => storageProblem(observation, instance) ?? podProblem(observation, instance) ?? [],
  );
  return found.find(({ problem }) => problem) ?? found[0] ?? (down[0] && { reason: progressOf(down[0]) });
}

export const awaitInstances: Rule = (observation) => {
  const { instances, store } = observation;
  const down = instances.filter((instance) => !isUp(observation, instance));
  const first = down.filter(({ name }) => name === store.gate.first);
  const explanation = explain(observation, [...first, ...down]);
  if (!explanation || explanation.problem || leaderOf(observation) || !store.gate.open) return explanation;
  return { reason: 'There is no primary. Waiting for Patroni to elect one' };
};

/** Until Patroni has named them, no standby may take over. */
export const awaitSynchronousStandbys: Rule = ({ instances, store }) => {
  if (!store.config?.synchronous_mode) return undefined;
  const wanted = Math.min(Number(store.config.synchronous_node_count), instances.length - 1);
  if (wanted === 0 || (store.syncLeader === store.leader && store.syncStandbys.length >= wanted)) return undefined;
  return { reason: 'Waiting for Patroni to name the synchronous standbys' };
};

export const forbiddenTemplate: Rule = templateRefusal;

export const unappliedEdit: Rule = (observation) => {
  const needs = (instance: Instance): string | undefined => {
    if (!instance.wanted) return 'must be removed';
    if (instance.volume && !fitsSpec(observation, instance.volume)) return 'needs another volume';
    const pending = Object.keys(instance.process?.member?.pendingRestart ?? {}).length > 0;
    return isStale(observation, instance) || pending ? 'must restart' : undefined;
  };
  const instance = observation.instances.find(needs);
  return instance && stalled('EditNotApplied', `The edit is not yet applied: ${instance.name} ${needs(instance)}`);
};
