import type { V1ContainerStatus } from '@kubernetes/client-node';
import { z } from 'zod';
import { annotations, labels } from '../../api/common/names.ts';
import { dataClaimOf, type Live, type Plain } from '../../api/common/objects.ts';
import { hasLeftovers, leftoversFor } from '../../api/postgres/contract/backups.ts';
import { volumeReport } from '../../api/postgres/contract/gate.ts';
import { writeCheck } from '../../api/postgres/contract/write-check.ts';
import { CONTAINER } from '../../api/postgres/names.ts';
import { readJson } from '../../lib/read-json.ts';
import type { InstancePod, Member, PodProblem } from './observation.ts';
import type { ProbeResult } from './probe.ts';

type Container = Plain<V1ContainerStatus>;

const STEADY_AFTER_MS = 20_000;

const inheritedKeys = z.object({ labels: z.array(z.string()), annotations: z.array(z.string()) });

const change = z
  .object({ old_value: z.coerce.string(), new_value: z.coerce.string() })
  .transform(({ old_value, new_value }) => ({ from: old_value, to: new_value }));

const member = z
  .object({
    state: z.string(),
    role: z.string(),
    replication_state: z.string().optional(),
    pause: z.boolean().default(false),
    tags: z.object({ nosync: z.boolean().optional() }).optional(),
    timeline: z.number().optional(),
    xlog_location: z.number().optional(),
    pending_restart_reason: z.record(z.string(), change).default({}),
    writeCheck: writeCheck.optional(),
    hasLeftovers: hasLeftovers.optional(),
    leftoversFor: leftoversFor.optional(),
    checkpoint_after_promote: z.boolean().default(true),
  })
  .transform(
    (said): Member => ({
      state: said.state,
      role: said.role,
      streaming: said.replication_state === 'streaming',
      paused: said.pause,
      maySync: !said.tags?.nosync,
      timeline: said.timeline,
      lsn: said.xlog_location,
      pendingRestart: said.pending_restart_reason,
      writeCheck: said.writeCheck,
      hasLeftovers: said.hasLeftovers,
      leftoversFor: said.leftoversFor,
      awaitsFirstCheckpoint: said.role === 'primary' && !said.checkpoint_after_promote,
    }),
  );

function containerProblem({ name, state, lastState }: Container): Omit<PodProblem, 'since'> | undefined {
  const { reason, message } = state?.waiting ?? {};
  if (reason === 'ContainerCreating' || reason === 'PodInitializing') return undefined;
  if (reason === 'ErrImagePull' || reason === 'ImagePullBackOff') {
    return { cause: 'ImageNotPulled', message: `the image of container ${name} cannot be pulled: ${message}` };
  }
  const ended = reason ? lastState?.terminated : state?.terminated;
  if (ended?.exitCode || reason === 'CrashLoopBackOff') {
    const lastWords = ended?.message?.trim().split('\n').at(-1) ?? `${ended?.reason}, exit code ${ended?.exitCode}`;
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

function readinessOf({ status }: Live<'Pod'>, createdAt: number): Pick<InstancePod, 'ready' | 'readinessSince'> {
  const condition = status?.conditions?.find(({ type }) => type === 'Ready');
  return {
    ready: condition?.status === 'True',
    readinessSince: Date.parse(condition?.lastTransitionTime ?? '') || createdAt,
  };
}

export function observePod(pod: Live<'Pod'>, now: number, probe?: ProbeResult): InstancePod {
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
    version: Number(marks[annotations.version]) || undefined,
    volume: dataClaimOf(spec),
    createdAt,
    node: spec?.nodeName,
    terminating: !!metadata.deletionTimestamp,
    reachable:
      !metadata.deletionTimestamp && containers.some(({ name, state }) => name === CONTAINER && state?.running),
    steady: containers.length > 0 && containers.every(isSteady),
    ready,
    readinessSince,
    labelledPrimary: metadata.labels?.[labels.role] === 'primary',
    inheritedKeys: readJson(inheritedKeys, marks[annotations.inheritedKeys]),
    problem: problemOfPod(pod, ready ? now : readinessSince),
    report: readJson(volumeReport, marks[annotations.volumeReport]),
    initializing: !!spec?.initContainers?.length && (status?.phase ?? 'Pending') === 'Pending',
    member: readJson(member, marks.status),
    probe: probe?.podUID === metadata.uid ? probe : undefined,
  };
}
