import type { InstanceStatus } from '../../../api/common/cluster-status.ts';
import type { Run } from '../../../api/common/run.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import type { CommonContext } from '../../cluster/types.ts';

export type Answer = [holds: boolean, reason: string, message: string];

/** What an engine says for a cluster's status. */
export interface StatusParts {
  /** The instance that has the primary's role, whether or not clients reach it. */
  leaderOf(observation: CommonObservation): { name: string } | undefined;
  instancesOf(observation: CommonObservation): InstanceStatus[];
  available(observation: CommonObservation): Answer;
  /** Those besides Ready, Available, Reconciling, Stalled and PendingMaintenance. */
  conditionsOf(observation: CommonObservation): Record<string, Answer>;
  /** The fields of status that only this engine has. */
  ownStatus(observation: CommonObservation): object;
  /** What waits for a maintenance window. */
  awaitingWindow(observation: CommonObservation): string[];
  /** What the rules would do, were it not for the pause. */
  heldBack(context: CommonContext): string[];
  /** What is wrong, where no rule has anything worse to tell. */
  lesserProblem(context: CommonContext): ReportedProblem | undefined;
  describeRunning(observation: CommonObservation): (string | undefined)[];
  /** While a restore has nothing to do or to wait for. */
  describeRestoring?(observation: CommonObservation): string | undefined;
  /** Those that have stalled if they say nothing new for long. */
  watchedRuns?(observation: CommonObservation): Run[];
}
