import type { V1ContainerStatus } from '@kubernetes/client-node';
import { z } from 'zod';
import { annotations, labels } from '../../api/common/names.ts';
import { dataClaimOf, type Live, type Plain } from '../../api/common/objects.ts';
import { logAsText } from '../../lib/json-log.ts';
import { readJson } from '../../lib/read-json.ts';
import type { CommonPod, PodProblem } from './instance.ts';

type Container = Plain<V1ContainerStatus>;

const STEADY_AFTER_MS = 20_000;

const inheritedKeys = z.object({ labels: z.array(z.string()), annotations: z.array(z.string()) });

function containerProblem({ name, state, lastState }: Container): Omit<PodProblem, 'since'> | undefined {
  const { reason, message } = state?.waiting ?? {};
  if (reason === 'ContainerCreating' || reason === 'PodInitializing') return undefined;
  if (reason === 'ErrImagePull' || reason === 'ImagePullBackOff') {
    return { cause: 'ImageNotPulled', message: `the image of container ${name} cannot be pulled: ${message}` };
  }
  const ended = reason ? lastState?.terminated : state?.terminated;
  if (ended?.exitCode || reason === 'CrashLoopBackOff') {
    const lastWords =
      (ended?.message && logAsText(ended.message).trim().split('\n').at(-1)) ??
      `${ended?.reason}, exit code ${ended?.exitCode}`;
    return { cause: 'ContainerFails', message: `container ${name} keeps failing: ${lastWords}` };
  }
  return reason ? { cause: reason, message: `container ${name} cannot start: ${message ?? reason}` } : undefined;
}

function problemOfPod({ metadata, status = {} }: Live<'Pod'>, since: number): PodProblem | undefined {
  if (metadata.deletionTimestamp) return undefined;
  const scheduled = status.conditions?.find(({ type }) => type === 'PodScheduled');
  if (scheduled?.status === 'False') {
    const why = scheduled.message?.replace(/\.? (no new claims to deallocate, )?preemption:.*/, '');
    return { cause: 'Unschedulable', message: `its pod cannot be scheduled: ${why}`, since };
  }
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  const found = containers.map(containerProblem).find(Boolean);
  return found && { ...found, since };
}

function readinessOf({ status }: Live<'Pod'>, createdAt: number): Pick<CommonPod, 'ready' | 'readinessSince'> {
  const condition = status?.conditions?.find(({ type }) => type === 'Ready');
  return {
    ready: condition?.status === 'True',
    readinessSince: Date.parse(condition?.lastTransitionTime ?? '') || createdAt,
  };
}

export function observeCommonPod(pod: Live<'Pod'>, container: string, now: number): CommonPod {
  const { metadata, spec, status } = pod;
  const marks = metadata.annotations ?? {};
  const containers = status?.containerStatuses ?? [];
  const createdAt = Date.parse(metadata.creationTimestamp ?? '');
  const { ready, readinessSince } = readinessOf(pod, createdAt);
  const isSteady = ({ state, restartCount }: Container): boolean =>
    !!state?.running && (restartCount === 0 || now - Date.parse(state.running.startedAt ?? '') > STEADY_AFTER_MS);
  return {
    object: pod,
    templateHash: marks[annotations.templateHash],
    volume: dataClaimOf(spec),
    createdAt,
    node: spec?.nodeName,
    terminating: !!metadata.deletionTimestamp,
    reachable:
      !metadata.deletionTimestamp && containers.some(({ name, state }) => name === container && state?.running),
    steady: containers.length > 0 && containers.every(isSteady),
    ready,
    readinessSince,
    labelledPrimary: metadata.labels?.[labels.role] === 'primary',
    inheritedKeys: readJson(inheritedKeys, marks[annotations.inheritedKeys]),
    problem: problemOfPod(pod, ready ? now : readinessSince),
    initializing: !!spec?.initContainers?.length && (status?.phase ?? 'Pending') === 'Pending',
  };
}
