import type { FollowRequest } from '../../../api/postgres/contract/import.ts';
import { isClosedForImport, isImporting, wantedImport } from '../../../api/postgres/import-status.ts';
import type { Operation } from '../../../api/postgres/operation.ts';
import { endpointOf } from '../../../builders/postgres/endpoints.ts';
import { millisecondsOf, SECOND } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Ending } from '../../common/operations/endings.ts';
import { runningOperation } from '../../common/operations/run-status.ts';
import type { Rule } from '../types.ts';

type Spec = Operation['spec'];

export const isImportTask = ({ type }: Spec): boolean => type === 'Cutover' || type === 'Verify';

/** Of any operation. A Cutover that waited for the first copy would stop the source's writes at an hour nobody chose. */
export function importRefusal({ cluster }: Observation, spec: Spec): string | undefined {
  const { type, recopy, deadline = '1m' } = spec;
  const stage = cluster.status.import?.stage;
  if (type === 'Restore' && isImporting(cluster)) return 'an import is under way. End it first';
  if (!isImportTask(spec) && type !== 'RestartImport') return undefined;
  if (!wantedImport(cluster) || stage === 'ended' || (!stage && cluster.status.firstReadyAt))
    return 'the cluster follows no source';
  if (!stage || stage === 'copying' || cluster.status.restore) return 'the tables are still being copied';
  if (millisecondsOf(deadline) === 0) return 'its deadline is 0';
  if (stage === 'following' || (stage === 'reversing' && type === 'Verify' && !recopy)) return undefined;
  return isClosedForImport(cluster) ? 'an earlier cut-over has yet to end' : 'the cluster has been cut over to';
}

export function importTaskOf(observation: Observation): FollowRequest['task'] {
  const operation = runningOperation(observation);
  if (!operation || !isImportTask(operation.spec)) return undefined;
  const { type, deadline = '1m', recopy, reverse, reverseHost } = operation.spec;
  const { hosts = [], port = '', wanted } = endpointOf(observation.cluster, 'rw') ?? {};
  // An older libpq does not know `primary`.
  const address = { host: reverseHost ?? hosts.join(','), port, target_session_attrs: wanted ? 'read-write' : 'any' };
  return {
    id: operation.metadata.uid,
    kind: type === 'Cutover' ? 'cutover' : 'verify',
    deadlineSeconds: millisecondsOf(deadline) / SECOND,
    recopy,
    reverse: reverse ? address : undefined,
  };
}

export function endOfImportTask({ cluster }: Observation, { metadata }: Operation): Ending {
  const { task, stage, problem, warnings = [] } = cluster.status.import ?? {};
  if (task?.id !== metadata.uid) return isImporting(cluster) ? undefined : ['Failed', 'The import has ended'];
  if (task.phase === 'running' || (stage === 'cleaningUp' && !problem)) return undefined;
  const more = stage === 'cleaningUp' ? [`The source has yet to be cleaned up. ${problem?.message}`] : warnings;
  return [task.phase === 'succeeded' ? 'Succeeded' : 'Failed', [task.message, ...more].join('. ')];
}

export const awaitImportTask: Rule = (observation) => {
  const [wanted, { task, stage, problem } = {}] = [importTaskOf(observation), observation.cluster.status.import];
  if (!wanted) return undefined;
  if (stage === 'cuttingOver' && problem) return { reason: `The cut-over has yet to be undone: ${problem.message}` };
  return { reason: task?.id === wanted.id ? task.message : 'Handing the operation to the primary', isLengthy: true };
};
