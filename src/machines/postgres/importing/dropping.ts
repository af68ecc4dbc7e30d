import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { DropSourceSlots } from '../../../actors/postgres/importing/drop-source-slots.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import type { TaskState } from '../../../api/postgres/contract/tasks.ts';
import { importPrefix, type ImportStatus, isImporting, wantedImport } from '../../../api/postgres/import-status.ts';
import { names } from '../../../api/postgres/names.ts';
import { closedSourceEvents, describeLeftOnSource } from '../../../builders/postgres/import.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, warningEvent } from '../../common/decisions.ts';
import { instanceNamed } from '../../common/members.ts';
import { type Poll, pollTask } from '../../common/polling.ts';
import { awaitPurgePod } from '../deleting/purging.ts';
import { writerOf } from '../members/health.ts';
import { writeStatus } from '../status/write-status.ts';
import { lastTaskState } from '../tasks/task-state.ts';
import type { Rule } from '../types.ts';

// A slot holds WAL on the source until its disk is full, so every way out drops it, or says how to.

const DROPPING = "Dropping the import's slots on the source";

/** Best the one that works on the import, so that this stops. */
function instanceFor(observation: Observation): string | undefined {
  const filled = instanceNamed(observation, observation.cluster.status.source?.instance);
  return [writerOf(observation), filled, ...observation.instances].find((each) => each?.pod?.reachable)?.name;
}

const drop = (
  observation: Observation,
  poll: Poll,
  instance: string,
  othersOnly?: boolean,
): Decision<DropSourceSlots> =>
  pollTask(observation, poll, { type: 'DropSourceSlots', instance, othersOnly }, DROPPING);

function eventsOf({ cluster }: Observation, { phase, message }: TaskState): KubeEvent[] {
  return phase === 'succeeded'
    ? normalEvent('SlotsDropped', 'The import has no slot left on the source')
    : warningEvent(
        'SlotsLeft',
        describeLeftOnSource(cluster, importPrefix(cluster), message || 'No pod could be asked to drop it'),
      );
}

/** The spec names another source, or none, before the first copy is whole. */
export function isCopyAbandoned({ cluster }: Observation): boolean {
  const { import: known, source } = cluster.status;
  const secret = known?.stage === 'copying' && source?.phase !== 'Succeeded' && known.connectionSecret;
  return !!secret && secret !== wantedImport(cluster)?.connectionSecret;
}

export const dropAbandonedCopy: Rule<DropSourceSlots | WriteStatus> = (observation) => {
  const { import: known, source } = observation.cluster.status;
  if (!known || !isCopyAbandoned(observation)) return undefined;
  const poll = { key: 'drop', version: `${known.connectionSecret} ${source?.startedAt}` };
  const [task, instance] = [lastTaskState(observation, poll), instanceFor(observation)];
  if (task.phase === 'absent') return instance ? drop(observation, poll, instance) : undefined;
  return writeStatus(DROPPING, { import: { stage: 'copying', prefix: known.prefix } }, eventsOf(observation, task));
};

/** Its copy may have made slots that nothing will ever read. */
export const dropAfterFailedRestart: Rule<DropSourceSlots> = (observation) => {
  const { cluster } = observation;
  const [restore, instance] = [cluster.status.restore, instanceFor(observation)];
  if (!restore?.failure || !isImporting(cluster) || !instance) return undefined;
  const poll = { key: 'drop', version: restore.operation };
  return lastTaskState(observation, poll).phase === 'absent' ? drop(observation, poll, instance, true) : undefined;
};

const AT_DELETION = { key: 'drop', version: 'deletion' };

function endAtDeletion(observation: Observation, known: ImportStatus): Decision<WriteStatus> {
  const events = [
    ...eventsOf(observation, lastTaskState(observation, AT_DELETION)),
    ...closedSourceEvents(observation.cluster),
  ];
  return writeStatus(DROPPING, { import: { stage: 'ended', prefix: known.prefix } }, events);
}

export const dropAtDeletion: Rule<DropSourceSlots | EnsureResource | RemoveResource | WriteStatus> = (observation) => {
  const { cluster } = observation;
  const known = cluster.status.import;
  if (!known?.connectionSecret || !isImporting(cluster)) return undefined;
  if (lastTaskState(observation, AT_DELETION).phase === 'succeeded') return endAtDeletion(observation, known);
  const instance = instanceFor(observation);
  const missing = instance ? [] : awaitPurgePod(observation);
  return missing.length > 0
    ? missing
    : drop(observation, AT_DELETION, instance ?? names.scratch(cluster.name, 'purge'));
};

export const leaveSlots: Rule<WriteStatus> = (observation) => {
  const known = observation.cluster.status.import;
  return known && isImporting(observation.cluster) ? endAtDeletion(observation, known) : undefined;
};
