import { annotations } from '../../api/common/names.ts';
import type { Live } from '../../api/common/objects.ts';
import { type TaskResult, taskResult } from '../../api/redis/contract.ts';
import { REDIS } from '../../api/redis/names.ts';
import { readJson } from '../../lib/read-json.ts';
import { SECOND } from '../../lib/time.ts';
import type { CommonPod } from '../common/instance.ts';
import { observeCommonPod } from '../common/pod.ts';

/** A Secret may be applied a moment after what needs it. */
const SECRET_PATIENCE_MS = 20 * SECOND;

/** A pod that does one piece of work on a repository. */
export interface TaskPod extends CommonPod {
  /** What it works for. */
  of: string;
  result?: TaskResult;
  failure?: string;
  /** Where it serves the backup that it has loaded. */
  host?: string;
}

function endOf(
  { status }: Live<'Pod'>,
  { problem, createdAt }: CommonPod,
  now: number,
): Pick<TaskPod, 'result' | 'failure'> {
  const ended = status?.containerStatuses?.find(({ name }) => name === REDIS.container)?.state?.terminated;
  const result = ended?.exitCode === 0 ? readJson(taskResult, ended.message) : undefined;
  if (result) return { result };
  if (ended?.reason === 'OOMKilled') return { failure: 'its pod ran out of memory: raise the memory limit' };
  if (status?.phase === 'Failed' && status.message) return { failure: status.message };
  if (ended) return { failure: ended.message?.trim().split('\n').at(-1) ?? `it ended with the code ${ended.exitCode}` };
  const lacksSecret = problem?.cause === 'CreateContainerConfigError' && now - createdAt > SECRET_PATIENCE_MS;
  return lacksSecret ? { failure: problem.message } : {};
}

export function observeTaskPod(pod: Live<'Pod'>, now: number): TaskPod {
  const common = observeCommonPod(pod, REDIS.container, now);
  return {
    ...common,
    of: pod.metadata.annotations?.[annotations.scratchFor] ?? '',
    // One that is deleted has not failed. Another takes its place.
    ...(!common.terminating && { ...endOf(pod, common, now), host: common.ready ? pod.status?.podIP : undefined }),
  };
}

export const taskFor = ({ scratchPods }: { scratchPods: TaskPod[] }, of?: string): TaskPod | undefined =>
  scratchPods.find((pod) => pod.of === of);
