import type { Instance, Observation } from '../../api/observation.ts';

/** The instance that holds a live lock and runs as the primary. Clients reach it only if its pod is ready too. */
export function leaderOf({ instances, store, now }: Observation): Instance | undefined {
  const holder = store.leaseExpires > now ? instances.find(({ name }) => name === store.leader) : undefined;
  const { member, terminating } = holder?.process ?? {};
  return !terminating && member?.state === 'running' && member.role === 'primary' ? holder : undefined;
}

export function primaryOf(observation: Observation): Instance | undefined {
  const leader = leaderOf(observation);
  return leader?.process?.ready && leader.process.labelledPrimary ? leader : undefined;
}

/** It streams from the primary, on the primary's timeline. */
export function isFollowing(observation: Observation, { process }: Instance): boolean {
  const member = process?.ready && !process.terminating ? process.member : undefined;
  const timeline = leaderOf(observation)?.process?.member?.timeline;
  return member?.state === 'running' && member.streaming && timeline !== undefined && member.timeline === timeline;
}

export function isUp(observation: Observation, instance: Instance): boolean {
  return instance === primaryOf(observation) || isFollowing(observation, instance);
}
