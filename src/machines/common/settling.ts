import { holds } from '../../api/common/cluster-status.ts';
import { MINUTE } from '../../lib/time.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';
import { observeCommonPod } from '../../observe/common/pod.ts';
import type { CommonContext } from '../cluster/types.ts';

/** Rules count less than this from a change in a pod that is well. */
const SETTLING_MS = 2 * MINUTE;

export function havePodsSettled({ cluster, children, now }: CommonObservation): boolean {
  return children
    .filter(({ kind }) => kind === 'Pod')
    .map((pod) => observeCommonPod(pod, cluster.engine.container, now))
    .every((pod) => pod.ready && pod.steady && !pod.terminating && now - pod.readinessSince > SETTLING_MS);
}

export const isHibernating = ({ observation, state }: CommonContext): boolean =>
  state === 'Paused' && observation.pause?.mode === 'hibernate' && observation.instances.every(({ pod }) => !pod);

/** A rule that waits and names no time may be counting one, as do a stall and a maintenance window. */
export function hasSettled({ observation, decisions }: CommonContext): boolean {
  const { status } = observation.cluster;
  return (
    !status.progress &&
    Object.values(decisions).every((decision) => !decision || Number.isFinite(decision.until)) &&
    !holds(status, 'PendingMaintenance') &&
    havePodsSettled(observation)
  );
}
