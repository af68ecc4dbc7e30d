import type { CommonOperation } from '../../../api/common/operation.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import { problemsIn } from '../../cluster/progress.ts';
import type { CommonContext } from '../../cluster/types.ts';
import { instanceNamed, isSteadilyUp, type Members } from '../members.ts';
import { watchProgress } from '../status/stalling.ts';

/** A switchover has succeeded by then, even if a member does not follow the new primary yet. */
const REJOIN_MS = MINUTE;

const TAKE_UP_MS = MINUTE;

export type Ending = [phase: 'Succeeded' | 'Failed', message: string] | undefined;

export function endOfMove<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  { status = {} }: CommonOperation,
): Ending {
  const primary = members.primaryOf(observation);
  if (!instanceNamed(observation, status.to)) return ['Failed', `${status.to} is gone`];
  if (!primary || primary.name === status.from) return undefined;
  if (primary.name !== status.to) return ['Failed', `${primary.name} became the primary instead`];
  // The next operation may well need the old primary, and the replicas, which take a moment to follow the new one.
  const isAwaited = (instance: I): boolean =>
    instance.name === status.from || (!!status.from && !!instance.pod && !members.isBroken(observation, instance));
  const isSettled =
    observation.instances.filter(isAwaited).every((instance) => members.isUp(observation, instance)) ||
    observation.now - Date.parse(status.startedAt ?? '') > REJOIN_MS;
  return isSettled ? ['Succeeded', `${primary.name} is the primary`] : undefined;
}

export function endOfReplacement<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  { spec, status }: CommonOperation,
): Ending {
  const concerned = observation.instances.filter(({ name, wanted }) => wanted && name === (spec.instance ?? name));
  if (concerned.length === 0) return ['Failed', `${spec.instance} is no longer part of the cluster`];
  const isDone = (instance: I): boolean => {
    const { pod, volume } = instance;
    const isOld = [pod?.object, volume?.object].some((object) =>
      status?.replaces?.includes(object?.metadata.uid ?? ''),
    );
    return !isOld && !volume?.rebuilding && isSteadilyUp(members, observation, instance);
  };
  const listed = concerned.map(({ name }) => name).join(', ');
  return concerned.every(isDone)
    ? ['Succeeded', `${spec.type === 'Restart' ? 'Restarted' : 'Rebuilt'} ${listed}`]
    : undefined;
}

/** Why the lifecycle is Stalled, if it is. */
function blockerOf(context: CommonContext): string | undefined {
  const [{ overdue }, problems] = [context, problemsIn(context, ['lifecycle'])];
  const found = [...problems, watchProgress(context, problems[0]).problem].find((problem) => problem?.stalled);
  return found?.reason ?? (overdue && `${overdue.reason}. ${overdue.waitedFor}`);
}

/** Whatever is stuck must not hold up the queue. At first, though, the lifecycle still speaks of what came before. */
export function endOfStall(context: CommonContext, { status }: CommonOperation): Ending {
  const isOwn = context.observation.now - Date.parse(status?.startedAt ?? '') > TAKE_UP_MS;
  const blocker = isOwn && blockerOf(context);
  return blocker ? ['Failed', blocker] : undefined;
}
