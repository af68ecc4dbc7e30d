import type { KubeEvent } from '../../api/common/events.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import type { ImportReport } from '../../api/postgres/contract/import.ts';
import { importPrefix, type ImportStatus, isClosedForImport } from '../../api/postgres/import-status.ts';
import { timestamp } from '../../lib/time.ts';
import { settingsOf } from './configuration/parameters.ts';

const SILENT_SECONDS = 300;
const STAGES: Record<NonNullable<ImportReport['stage']>, ImportStatus['stage']> = {
  copying: 'copying',
  following: 'following',
  closing: 'cuttingOver',
  decided: 'cuttingOver',
  opened: 'cleaningUp',
  reversing: 'reversing',
  ended: 'ended',
};

export function followSettingsOf(cluster: Cluster): { prefix: string; workers: number; systemID?: string } {
  const { max_logical_replication_workers: logical = 4, max_worker_processes: all = 8 } = settingsOf(
    cluster.spec.parameters,
  );
  // One process starts the others.
  return {
    systemID: cluster.status.systemID,
    prefix: importPrefix(cluster),
    workers: Math.min(Number(logical), Number(all) - 1),
  };
}

/** For whoever must clear a source that Howdah could not reach. */
export function describeLeftOnSource({ status }: Cluster, prefix: string, why: string): string {
  const ofTables = status.systemID ? `|_sync_.*_${status.systemID}$` : '';
  const slots = `FROM pg_replication_slots WHERE slot_name ~ '^${prefix}${ofTables}'`;
  return [
    `A slot may be left on the source, where it holds WAL until the disk is full. Run there: SELECT pg_terminate_backend(active_pid) ${slots}; SELECT pg_drop_replication_slot(slot_name) ${slots};`,
    `Then drop each publication and subscription whose name begins with ${prefix}.`,
    why,
  ].join(' ');
}

/** For a cluster that goes, or gives up, in the middle of a cut-over. */
export function closedSourceEvents(cluster: Cluster): KubeEvent[] {
  const sql = isClosedForImport(cluster) && cluster.status.import?.reopenSQL;
  const message = `A cut-over had begun. If the source refuses connections, run this in another of its databases: ${sql};`;
  return sql ? [{ type: 'Warning', reason: 'SourceMayBeClosed', message }] : [];
}

export function importStatusOf(
  { stage = 'ended', ageSeconds = 0, verification, problem, ...report }: ImportReport,
  known: Pick<ImportStatus, 'prefix' | 'connectionSecret' | 'databases'>,
): ImportStatus {
  const { databases, schemaChanges, verifying, task, reopenSQL, warnings } = report;
  const listed = <T>(list?: T[]): T[] | undefined => (list?.length ? list : undefined);
  const silence = { cause: 'NotAnswering', message: `The import has told nothing for over ${SILENT_SECONDS} s` };
  return {
    stage: STAGES[stage],
    prefix: report.prefix ?? known.prefix,
    connectionSecret: known.connectionSecret,
    // A new primary knows none until it has reached both sides, and Patroni must keep their slots meanwhile.
    databases: stage === 'ended' ? undefined : (listed(databases) ?? known.databases),
    schemaChanges: listed(schemaChanges),
    verifying,
    verification: verification && {
      finishedAt: timestamp(verification.finished * 1000),
      durationSeconds: verification.seconds,
      tables: verification.tables,
      differing: verification.differing,
    },
    task,
    reopenSQL,
    warnings: listed(warnings),
    problem: ageSeconds > SILENT_SECONDS && stage !== 'ended' ? silence : problem,
  };
}
