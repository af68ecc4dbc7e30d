import type { Diagnose } from '../../../actors/common/diagnose.ts';
import type { StatusProblem } from '../../../api/common/cluster-status.ts';
import { allOf, type RedisInstance, type RedisObservation } from '../../../observe/redis/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { transientProblem } from '../../common/decisions.ts';
import { diagnose, diagnosisOf } from '../../common/diagnosis/diagnoses.ts';
import { claimProblem, containerProblem, progressOfPod, warnedProblem } from '../../common/diagnosis/problems.ts';
import type { RedisRule } from '../types.ts';
import { isWorking, masterOf } from './health.ts';

function progressOf(observation: RedisObservation, instance: RedisInstance): Decision {
  const { name, pod } = instance;
  const { logged, warning } = diagnosisOf(observation, instance);
  const said = logged ?? warning?.message;
  const state = pod?.member?.state;
  if (state === 'loading') return { reason: `Waiting for ${name} to load its data`, isLengthy: true };
  if (state === 'syncing') return { reason: `Waiting for ${name} to copy the master's data`, isLengthy: true };
  const progress =
    progressOfPod(instance) ??
    (state === 'silent' ? `${name} does not answer` : undefined) ??
    (state !== 'running' ? `Waiting for ${name} to start` : undefined) ??
    (pod?.member?.role === 'replica' && !pod.member.follows
      ? `The link from ${name} to the master is down`
      : `Waiting for ${name} to be ready`);
  return { reason: said ? `${progress}: ${said}` : progress };
}

export function describeFull({ name, group }: RedisInstance): string {
  return `The disk of ${name} is full: ${group.storage ? 'raise storage.size' : 'make room on its node'}`;
}

/** Says what is wrong with these servers or Sentinels, or else how far the first has come. */
export function explainDown(observation: RedisObservation, down: RedisInstance[]): Decision | undefined {
  const problems = down.flatMap(
    (instance) =>
      (instance.pod?.member?.disk?.isFull ? transientProblem('DiskFull', describeFull(instance)) : undefined) ??
      claimProblem(observation, instance) ??
      warnedProblem(observation, instance, instance.isSentinel ? '20m and 64Mi' : '100m and 128Mi') ??
      containerProblem(observation, instance) ??
      [],
  );
  return problems[0] ?? (down[0] && progressOf(observation, down[0]));
}

export const notWorking = (observation: RedisObservation): RedisInstance[] =>
  allOf(observation).filter((instance) => !isWorking(observation, instance));

export const awaitAll: RedisRule = (observation) => explainDown(observation, notWorking(observation));

export const redisDiagnoses: RedisRule<Diagnose> = (observation) => diagnose(observation, notWorking(observation));

/** Why the master, though it runs, refuses writes. */
export function writesRefused(observation: RedisObservation): StatusProblem | undefined {
  const master = masterOf(observation);
  const { writeRefusal: cause, disk } = master?.pod?.member ?? {};
  if (!master || !cause) return undefined;
  if (cause === 'AOFNotWritten' && disk?.isFull) return { cause: 'DiskFull', message: describeFull(master) };
  const messages: Record<string, string> = {
    AOFNotWritten: `${master.name} cannot write its append-only file, and so refuses writes: mend its storage`,
    Copying: `${master.name} refuses writes while it copies another server`,
    NoStandby: `${master.name} refuses writes until a replica is in sync, since min-replicas-to-write is set`,
    MemoryFull: `${master.name} has reached maxmemory, and refuses new keys: raise the memory limit, or set maxmemory-policy`,
  };
  return { cause, message: messages[cause] ?? `${master.name} refuses writes` };
}

export const refusedRedisWrites: RedisRule = (observation) => {
  const refusal = writesRefused(observation);
  return refusal && !['NoStandby', 'Copying'].includes(refusal.cause)
    ? transientProblem(refusal.cause, refusal.message)
    : undefined;
};
