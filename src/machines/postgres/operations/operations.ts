import { type Operation, replacesData } from '../../../api/postgres/operation.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { type Ending, endOfMove, endOfReplacement, endOfStall } from '../../common/operations/endings.ts';
import type { OperationRules } from '../../common/operations/queue.ts';
import { endOfImportTask, importRefusal, isImportTask } from '../importing/operations.ts';
import { lockHolder, primaryOf } from '../members/health.ts';
import { members } from '../members/members.ts';
import type { Context } from '../types.ts';
import { admitOperation } from './admission.ts';

function endOfRestore({ cluster: { status } }: Observation, { metadata }: Operation): Ending {
  const { restore, source } = status;
  if (restore?.operation !== metadata.uid || restore.stage !== 'ending') return undefined;
  return restore.failure
    ? ['Failed', restore.failure]
    : ['Succeeded', [source?.message, ...(source?.warnings ?? [])].join('. ')];
}

function endOfRevert(observation: Observation, { metadata }: Operation): Ending {
  const { upgrade, beforeUpgrade } = observation.cluster.status;
  if (upgrade?.operation !== metadata.uid) return beforeUpgrade ? undefined : ['Failed', 'The old volumes are gone'];
  if (upgrade.stage !== 'ending') return undefined;
  const { version } = upgrade.from;
  return primaryOf(observation)
    ? ['Succeeded', `The cluster is on PostgreSQL ${version} again. Put version back to ${version}`]
    : ['Failed', `The volumes of PostgreSQL ${version} are in place, but no primary serves yet`];
}

function givesWay(observation: Observation): Ending {
  const failover = lockHolder(observation)
    ? undefined
    : observation.operations.find(({ spec }) => spec.type === 'Failover');
  return failover && ['Failed', `There is no primary, so it gives way to ${failover.metadata.name}`];
}

function endOf(context: Context, operation: Operation): Ending {
  const { observation } = context;
  const [{ type }, { switchover }] = [operation.spec, observation.cluster.status];
  if (replacesData(operation.spec)) return endOfRestore(observation, operation);
  if (type === 'RevertUpgrade') return endOfRevert(observation, operation);
  if (isImportTask(operation.spec)) return endOfImportTask(observation, operation) ?? givesWay(observation);
  const isMove = type === 'Switchover' || type === 'Failover';
  if (isMove && switchover) return undefined;
  const end = (isMove ? endOfMove : endOfReplacement)(members, observation, operation);
  if (end || switchover || type === 'Failover') return end;
  const stall = isMove && primaryOf(observation) ? undefined : endOfStall(context, operation);
  return stall ?? givesWay(observation);
}

function holdUp({ cluster: { status } }: Observation): string | undefined {
  if (status.switchover) return 'A switchover is under way';
  if (status.restore) return 'A restore is under way';
  return isCuttingOver(status) ? 'An upgrade is under way' : undefined;
}

export const operationRules: OperationRules<Instance> = {
  members,
  refusal: importRefusal,
  holdUp,
  admit: admitOperation,
  endOf,
};
