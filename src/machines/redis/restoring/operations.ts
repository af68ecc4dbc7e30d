import type { CommonOperation } from '../../../api/common/operation.ts';
import type { RedisObservation } from '../../../observe/redis/observation.ts';
import { wantedSource } from '../../../observe/redis/source.ts';
import { taskFor } from '../../../observe/redis/task-pod.ts';
import type { Admission } from '../../common/operations/admission.ts';
import type { Ending } from '../../common/operations/endings.ts';
import { servingMaster } from '../members/health.ts';
import { awaitCopy } from './restoring.ts';

export function admitCutover(observation: RedisObservation): Admission {
  if (!wantedSource(observation)?.follow) return 'the group follows no other server';
  const missing = awaitCopy(observation)?.reason;
  return missing
    ? `the group has not caught up. ${missing}. To take over with the keys that it has, remove source`
    : {};
}

/** Of a Restore or a Cutover. */
export function endOfCopy(observation: RedisObservation, { metadata: { uid }, spec }: CommonOperation): Ending {
  const [{ source }, failure] = [observation.cluster.status, taskFor(observation, uid)?.failure];
  if (source?.operation === uid) {
    const master = servingMaster(observation);
    return master && !master.pod?.member?.writeRefusal?.match(/^(Copying|NoStandby)$/)
      ? ['Succeeded', source.message ?? '']
      : undefined;
  }
  if (spec.type === 'Cutover' && !wantedSource(observation))
    return ['Failed', 'The group no longer follows another server'];
  const hasBegun = observation.group?.upstream?.id === uid;
  const left = hasBegun ? "The group has either its former keys or the backup's" : 'No key was changed';
  return failure ? ['Failed', `${failure}. ${left}`] : undefined;
}
