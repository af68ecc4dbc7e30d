import type { CommonOperation } from '../../../api/common/operation.ts';
import type { RedisObservation } from '../../../observe/redis/observation.ts';
import { wantedSource } from '../../../observe/redis/source.ts';
import { taskFor } from '../../../observe/redis/task-pod.ts';
import type { Admission } from '../../common/operations/admission.ts';
import type { Ending } from '../../common/operations/endings.ts';
import { masterOf, servingMaster } from '../members/health.ts';
import { awaitCopy, serversDown } from './restoring.ts';

export function admitCutover(observation: RedisObservation): Admission {
  if (!wantedSource(observation)?.follow) return 'the group follows no other server';
  const missing = awaitCopy(observation)?.reason;
  return missing
    ? `the group has not caught up. ${missing}. To take over with the keys that it has, remove source`
    : {};
}

export function admitRestore(observation: RedisObservation): Admission {
  if (!masterOf(observation)) return 'there is no master. Restore into a new group';
  const down = serversDown(observation)[0];
  return down ? `${down.name} is not in sync, and would keep the former keys. Mend it, or lower instances` : {};
}

/** A Restore that fails says what has become of the keys. */
export function withKeysLeft({ group }: RedisObservation, { metadata, spec }: CommonOperation, ending: Ending): Ending {
  if (!ending || spec.type !== 'Restore') return ending;
  const hasBegun = group?.upstream?.id === metadata.uid;
  return [
    ending[0],
    `${ending[1]}. ${hasBegun ? "The group has either its former keys or the backup's" : 'No key was changed'}`,
  ];
}

/** Of a Restore or a Cutover. */
export function endOfCopy(observation: RedisObservation, operation: CommonOperation): Ending {
  const {
    metadata: { uid },
    spec,
  } = operation;
  const [{ source }, failure] = [observation.cluster.status, taskFor(observation, uid)?.failure];
  if (source?.operation === uid) {
    const master = servingMaster(observation);
    return master && !master.pod?.member?.writeRefusal?.match(/^(Copying|NoStandby)$/)
      ? ['Succeeded', source.message ?? '']
      : undefined;
  }
  if (spec.type === 'Cutover' && !wantedSource(observation))
    return ['Failed', 'The group no longer follows another server'];
  return withKeysLeft(observation, operation, failure ? ['Failed', failure] : undefined);
}
