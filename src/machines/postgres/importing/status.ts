import { isImporting, type ImportStatus } from '../../../api/postgres/import-status.ts';
import { describeBytes } from '../../../lib/quantity.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';

const MOST_NAMED = 5;

function listed(items: string[], where: string): string {
  const more = items.length > MOST_NAMED ? `; and more, in status.import.${where}` : '';
  return items.slice(0, MOST_NAMED).join('; ') + more;
}

export function importProblem({ cluster }: Observation): ReportedProblem | undefined {
  const known = cluster.status.import;
  if (!known || !isImporting(cluster) || cluster.status.restore) return undefined;
  const { problem, schemaChanges, verification, stage } = known;
  const stalled = (cause: string, reason: string): ReportedProblem => ({ cause, reason, stalled: true });
  const isBack = stage === 'reversing';
  const wayOut = `howdah import ${isBack ? 'end' : 'restart'} ${cluster.name}`;
  if (problem?.cause === 'SlotLost') return stalled(problem.cause, `${problem.message}. Run ${wayOut}`);
  if (schemaChanges)
    return stalled(
      'SchemaChanged',
      `The schema has changed ${isBack ? 'here' : 'on the source'}. ${listed(schemaChanges, 'schemaChanges')}. Make the same change ${isBack ? 'on the source' : 'here'}, or run ${wayOut}`,
    );
  if (problem) return { cause: problem.cause, reason: problem.message, stalled: false };
  if (!verification?.differing.length) return undefined;
  const remedy = isBack ? 'The source is no way back as it is' : `Run howdah import verify ${cluster.name} --recopy`;
  return stalled('TablesDiffer', `These tables differ: ${listed(verification.differing, 'verification')}. ${remedy}`);
}

function describeVerification({ verifying, verification }: ImportStatus): string {
  if (verifying) return 'The tables are being compared';
  return verification ? 'The tables were verified, so it can be cut over to' : 'The tables have yet to be compared';
}

export function describeImport({ cluster }: Observation): string | undefined {
  const known = cluster.status.import;
  if (known?.stage === 'reversing') return 'Changes flow back to the source';
  if (known?.stage !== 'following') return undefined;
  const { databases = [] } = known;
  const uncopied = databases.reduce((sum, { tables = 0, tablesCopied = 0 }) => sum + tables - tablesCopied, 0);
  const lag = Math.max(0, ...databases.map(({ lagBytes = 0 }) => lagBytes));
  const how = uncopied > 0 ? `${uncopied} of its tables are being copied` : describeVerification(known);
  return `Following the source, ${describeBytes(lag)} behind, and closed to applications. ${how}`;
}
