import { groupOf } from '../../../api/postgres/groups.ts';
import { names } from '../../../api/postgres/names.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Members } from '../../common/members.ts';
import { bestCandidate, candidateRefusal } from '../switchover/candidates.ts';
import { rebuildRefusal, whyNewPod, whyPostgresRestart, whyRebuild } from '../updating/change-reasons.ts';
import { isBroken, isUp, primaryOf } from './health.ts';

function standIn(observation: Observation): Instance {
  const name = names.instance(observation.cluster.name, 2);
  return { name, wanted: false, group: groupOf(observation.cluster, name), formerVolumes: [] };
}

export const members: Members<Instance> = {
  primaryOf,
  isUp,
  isBroken,
  candidateRefusal,
  bestCandidate,
  whyNewPod,
  whyServerRestart: whyPostgresRestart,
  whyRebuild,
  rebuildRefusal,
  standIn,
};
