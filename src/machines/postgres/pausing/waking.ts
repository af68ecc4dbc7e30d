import type { NameStandbys } from '../../../actors/postgres/patroni/name-standbys.ts';
import type { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { MINUTE } from '../../../lib/time.ts';
import { furthestFirst } from '../../../observe/postgres/lsn.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { transientProblem } from '../../common/decisions.ts';
import { instanceNamed, isPromotable } from '../../common/members.ts';
import { strandedVolume } from '../../common/volumes/placement.ts';
import { explain } from '../members/diagnosis.ts';
import { lockHolder, runsAsReplica } from '../members/health.ts';
import { setGate } from '../repairing/first-start.ts';
import type { Rule } from '../types.ts';

const PATIENCE_MS = MINUTE;

const hasLongBeenReplica = ({ now }: Observation, instance: Instance): boolean =>
  !!instance.pod && runsAsReplica(instance) && now - instance.pod.readinessSince > PATIENCE_MS;

/** Its data will not come back. */
function isGone(observation: Observation, instance: Instance): boolean {
  const { volume, pod } = instance;
  if (!volume || volume.lost || volume.terminating || pod?.report?.holds === 'nothing') return true;
  return !!strandedVolume(observation, instance, true);
}

function isAway(observation: Observation, instance: Instance): boolean {
  const { pod } = instance;
  return (
    isGone(observation, instance) || (!!pod && !pod.reachable && observation.now - pod.readinessSince > PATIENCE_MS)
  );
}

/** With no replica that is known to have every commit, Patroni's records say whether any may lead. */
function leaveToPatroni(observation: Observation, last?: Instance): Decision<SetGate> {
  const { config, gate } = observation.store;
  if (config?.synchronous_mode || !last || runsAsReplica(last) || isGone(observation, last))
    return setGate({ open: true }, `Starting the other instances, since ${gate.first} cannot lead`);
  // It would promote one that is a little behind, and rewind the last primary when that is back.
  const why = explain(observation, [last])?.reason;
  const waysOut = `Bring it back, or accept their loss by deleting the claim ${last.volume?.name}`;
  return transientProblem('NoSafeStandby', `Only ${last.name} is known to have the last commits. ${why}. ${waysOut}`);
}

/** The instance that is furthest ahead, if it may lead and the volumes of all these can be read. */
function furthestOf(instances: Instance[], { store }: Observation): Instance | undefined {
  const copies = instances.flatMap((instance) =>
    instance.pod?.report?.holds === 'data' ? [{ ...instance.pod.report, instance }] : [],
  );
  const [best] = copies.sort(
    (a, b) => furthestFirst(a, b) || Number(isPromotable(b.instance)) - Number(isPromotable(a.instance)),
  );
  // A later timeline means that the last primary has woken meanwhile, and has served alone.
  const isCurrent = best && best.timeline >= (store.timeline ?? 0);
  return isCurrent && copies.length === instances.length && isPromotable(best.instance) ? best.instance : undefined;
}

/**
 * The last primary is to start first, but its node or its volume is gone. A replica starts in its place if one is known
 * to have every commit.
 */
export const wakeWithoutLastPrimary: Rule<NameStandbys | SetGate> = (observation) => {
  const { instances, store } = observation;
  const first = instanceNamed(observation, store.gate.first);
  if (!store.gate.first || !store.systemID || store.gate.initdb || lockHolder(observation)) return undefined;
  const isPassedOver = first && hasLongBeenReplica(observation, first);
  const others = instances.filter((instance) => instance !== first);
  const isFencedAlone = first?.fenced && others.some((instance) => !instance.fenced && isPromotable(instance));
  if (first && !isAway(observation, first) && !isPassedOver && !isFencedAlone) return undefined;
  if (others.some((instance) => !instance.pod?.report && !instance.pod?.member && !isAway(observation, instance)))
    return undefined;
  const best = store.gate.replicated ? furthestOf(others, observation) : undefined;
  if (!best || best.fenced) return leaveToPatroni(observation, first);
  const reason = `Starting ${best.name} in place of ${store.gate.first}, since it has every acknowledged commit`;
  return store.config?.synchronous_mode && !store.syncStandbys.includes(best.name)
    ? { reason, command: { type: 'NameStandbys', subject: 'sync', leader: store.gate.first, standbys: [best.name] } }
    : setGate({ first: best.name }, reason, 'VolumesOpened');
};
