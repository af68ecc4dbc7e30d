import { isStandby } from '../../../api/postgres/cluster.ts';
import { type Operation, replacesData } from '../../../api/postgres/operation.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { instanceNamed, isPromotable } from '../../common/members.ts';
import { type Admission, admitChange } from '../../common/operations/admission.ts';
import { templateRefusal } from '../admission/admission.ts';
import { fenceRefusal } from '../fencing/fencing.ts';
import { isImportTask } from '../importing/operations.ts';
import { lockHolder, primaryOf } from '../members/health.ts';
import { members } from '../members/members.ts';
import { revertRefusal } from '../upgrading/going-back.ts';

function admitFailover(observation: Observation, instance: Instance): Admission {
  const holder = lockHolder(observation);
  if (holder) return `${holder.name} is still the primary. A Switchover moves it and loses nothing`;
  if (!isPromotable(instance)) return `${instance.name} is a read replica, and those are never promoted`;
  const isRunning = instance.pod?.ready && instance.pod.member?.state === 'running';
  return isRunning ? { to: instance.name } : `PostgreSQL is not running on ${instance.name}`;
}

export function admitOperation(observation: Observation, spec: Operation['spec']): Admission {
  const { cluster } = observation;
  const { type, instance } = spec;
  if (isImportTask(spec)) return primaryOf(observation) ? {} : 'there is no primary';
  const named = instanceNamed(observation, instance);
  const touched = named ? [named] : type === 'Switchover' || instance ? [] : observation.instances;
  const fenced = fenceRefusal(touched);
  if (fenced) return fenced;
  if (type === 'Restore' && isStandby(cluster)) return 'a standby cluster only follows. Promote it first';
  if (replacesData(spec)) return templateRefusal(observation)?.reason ?? {};
  if (type === 'RevertUpgrade') return revertRefusal(observation) ?? {};
  if (named && type === 'Failover') return admitFailover(observation, named);
  return admitChange(members, observation, spec, lockHolder(observation), templateRefusal(observation)?.reason);
}
