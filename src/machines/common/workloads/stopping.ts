import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent } from '../decisions.ts';

export function stop(instances: CommonInstance[], why: string): Decision<StopInstance>[] {
  const commands = instances.flatMap(({ name, workload }): Decision<StopInstance>[] => {
    if (!workload || workload.spec?.replicas === 0) return [];
    const reason = `Stopping ${name} ${why}`;
    return [
      {
        reason,
        command: {
          type: 'StopInstance',
          subject: name,
          instance: name,
          target: referenceTo(workload),
          events: normalEvent('Stop', reason),
        },
      },
    ];
  });
  const running = instances.find(({ pod }) => pod);
  return [...commands, ...(running ? [{ reason: `Waiting for ${running.name} to stop` }] : [])];
}

/** A pod on a dead node never ends. */
export function stoppable<I extends CommonInstance>({ instances, now }: { instances: I[]; now: number }): I[] {
  return instances.filter(({ pod }) => !(Date.parse(pod?.object.metadata.deletionTimestamp ?? '') < now));
}
