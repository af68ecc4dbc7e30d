import { type Actor, done } from './actor.ts';

/** Scales the workload to nothing. That is drift, so upkeep starts it again when the pause ends. */
export const stopInstance: Actor<'StopInstance'> = async ({ target }, { kube }) => {
  await kube.patch(target, { spec: { replicas: 0 } });
  return done;
};
