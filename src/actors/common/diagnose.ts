import type { Reference } from '../../api/common/objects.ts';
import type { CommonFindings } from '../../observe/common/poll-result.ts';
import type { Command, CommonActor, CommonTools } from './actor.ts';

const LOG_LINES = 200;

export type Diagnose = Command<'Diagnose', { about: Reference[]; logOf?: string }>;

/** Reads what Kubernetes and the instance itself have said, so that status can quote it. */
export const diagnosing = (
  lastErrorIn: (log: string) => string | undefined,
): CommonActor<Diagnose, CommonTools, CommonFindings> => ({
  type: 'Diagnose',
  run: async ({ about, logOf }, { kube, runtime, signal }) => {
    const warnings = await Promise.all(about.map((target) => kube.warningsAbout(target)));
    // Status has what the scheduler and the probes say from the pod itself.
    const last = warnings.flat().findLast(({ reason }) => !/^(FailedScheduling|Unhealthy|BackOff)$/.test(reason));
    // A container that has yet to run, or whose node is down, has no log.
    const log = logOf && (await runtime.log(logOf, LOG_LINES, signal).catch(() => undefined));
    const warning = last && { reason: last.reason, message: last.message.slice(0, 500) };
    return { result: 'done', diagnosis: { warning, logged: lastErrorIn(log ?? '') } };
  },
});
