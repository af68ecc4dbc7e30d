import { templateHash } from '../../builders/common/pod-intent.ts';
import { podIntent } from '../../builders/postgres/pods/pod-intent.ts';
import { leaderOf } from '../../machines/postgres/members/health.ts';
import { isLowered } from '../../machines/postgres/updating/change-reasons.ts';
import { sizeOfNewVolume } from '../../machines/postgres/volumes/size.ts';
import { isWALVolumeDue, mountsWALVolume, withWALAsVolume } from '../../machines/postgres/volumes/wal-state.ts';
import { newWALClaim } from '../../machines/postgres/volumes/wal-volumes.ts';
import type { Instance, Member, Observation } from '../../observe/postgres/observation.ts';
import { imaginedPod, imaginedVolume, withInstance } from '../common/effects.ts';

// How the cluster looks once a step has gone well. What to do next is always left to the operator's rules.

/** A standby keeps a limit that its primary has yet to lower. A lone primary's new pod starts as one. */
function stillPending(observation: Observation): Member['pendingRestart'] {
  const pending = Object.entries(leaderOf(observation)?.pod?.member?.pendingRestart ?? {});
  return Object.fromEntries(pending.filter((entry) => isLowered(...entry)));
}

export function afterNewPod(observation: Observation, instance: Instance): Observation {
  const leader = leaderOf(observation);
  const isPrimary = leader?.name === instance.name;
  const member: Member = {
    state: 'running',
    role: isPrimary ? 'primary' : 'replica',
    streaming: !isPrimary,
    paused: false,
    maySync: instance.group.synchronous,
    timeline: leader?.pod?.member?.timeline,
    pendingRestart: stillPending(observation),
    writeCheck: leader?.pod?.member?.writeCheck,
  };
  const hash = templateHash(podIntent(observation.cluster, instance.group, mountsWALVolume(instance)));
  const pod = { ...imaginedPod(observation, instance, hash, isPrimary), member, probe: leader?.pod?.probe };
  const volume = instance.volume && { ...instance.volume, remountSince: undefined };
  const walVolume = instance.walVolume && { ...instance.walVolume, remountSince: undefined };
  return withInstance(observation, { ...instance, volume, walVolume, pod });
}

export function afterClone(observation: Observation, instance: Instance): Observation {
  const volume = imaginedVolume(instance, sizeOfNewVolume(observation, instance));
  const cloned = { ...instance, volume, walVolume: undefined, formerVolumes: [] };
  return afterNewPod(observation, isWALVolumeDue(observation, cloned) ? withNewWALVolume(observation, cloned) : cloned);
}

export function withStalePod(observation: Observation, { name }: Instance): Observation {
  const stale = (each: Instance): Instance => ({ ...each, pod: each.pod && { ...each.pod, templateHash: 'stale' } });
  return { ...observation, instances: observation.instances.map((each) => (each.name === name ? stale(each) : each)) };
}

export function withNewWALVolume(observation: Observation, instance: Instance): Instance {
  const { name, bytes } = newWALClaim(observation, instance);
  return { ...instance, walVolume: { ...imaginedVolume(withWALAsVolume(observation, instance), bytes), name } };
}

export function withMember(observation: Observation, instance: Instance, changes: Partial<Member>): Observation {
  const { pod } = instance;
  if (!pod?.member) return observation;
  const member = { ...pod.member, ...changes };
  const labelledPrimary = changes.role ? changes.role === 'primary' : pod.labelledPrimary;
  return withInstance(observation, { ...instance, pod: { ...pod, member, labelledPrimary } });
}

/** Stepping down restarts the old primary's PostgreSQL. */
export function afterSwitchover(observation: Observation, from: Instance, to: Instance): Observation {
  const measured = { ...to, pod: to.pod && { ...to.pod, probe: from.pod?.probe } };
  const promoted = withMember(
    { ...observation, store: { ...observation.store, leader: to.name, syncStandbys: [from.name] } },
    measured,
    { role: 'primary', streaming: false },
  );
  return withMember(promoted, from, { role: 'replica', streaming: true, pendingRestart: stillPending(promoted) });
}
