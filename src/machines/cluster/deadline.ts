import type { Deadline } from '../../observe/common/observation.ts';
import type { StateConfig } from './setup.ts';
import type { CommonContext } from './types.ts';

type OnDeadline = NonNullable<StateConfig['after']>['deadline'];

/** Gives a state a deadline. After a restart of the operator, only the rest of it is waited for. */
export function withDeadline(state: StateConfig, name: string, afterMs: number, onDeadline: OnDeadline): StateConfig {
  return {
    ...state,
    meta: { ...(state.meta as object), deadlineMs: afterMs },
    entry: [...[state.entry ?? []].flat(), { type: 'startDeadline', params: { name, afterMs } }],
    exit: [...[state.exit ?? []].flat(), 'stopDeadline'],
    after: { deadline: onDeadline },
  };
}

/** What status is to say. One that has passed stays for as long as the cluster is overdue. */
export function deadlineOf({ deadline, overdue }: CommonContext): Deadline | undefined {
  return deadline && (deadline.isRunning || overdue) ? { name: deadline.name, since: deadline.since } : undefined;
}
