import type { StatusProblem } from '../../../api/common/cluster-status.ts';
import type { Login } from '../../../api/postgres/contract/files.ts';
import { importReport, type ImportReport } from '../../../api/postgres/contract/import.ts';
import { asStatusProblem } from '../../common/as-problem.ts';
import type { Tools } from '../actor.ts';
import { readConnection } from '../user-secrets.ts';

async function readLogin(tools: Tools, secret?: string): Promise<{ connection?: Login; problem?: StatusProblem }> {
  try {
    return { connection: secret ? await readConnection(tools, secret) : undefined };
  } catch (error) {
    return asStatusProblem(error);
  }
}

/** A Secret that cannot be read is only a problem if the pod has no earlier login that works. */
export async function askImage(
  tools: Tools,
  instance: string,
  verb: 'follow' | 'drop',
  secret: string | undefined,
  request: object,
): Promise<ImportReport> {
  const { connection, problem } = await readLogin(tools, secret);
  const said = await tools.run(instance, ['howdah-import', verb], JSON.stringify({ ...request, connection }));
  const report = importReport.parse(JSON.parse(said));
  return { ...report, problem: report.problem && (problem ?? report.problem) };
}
