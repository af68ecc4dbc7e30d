import type { KubeEvent } from '../../../api/common/events.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import type { FollowRequest, ImportReport } from '../../../api/postgres/contract/import.ts';
import { importPrefix, type ImportStatus, isImporting } from '../../../api/postgres/import-status.ts';
import { closedSourceEvents, describeLeftOnSource, importStatusOf } from '../../../builders/postgres/import.ts';
import { lastWorkerErrorIn } from '../../../postgres/server-log.ts';
import { type Command, done } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor, Tools } from '../actor.ts';
import { askImage } from './ask-image.ts';

const LOG_LINES = 200;

/** A subscription that is new, or on a new primary, takes a moment to connect. */
async function whyNotStreaming(
  primary: string,
  { stage, databases = [] }: ImportStatus,
  { observation, runtime, signal }: Tools,
): Promise<ImportStatus['problem']> {
  const before = observation.cluster.status.import?.databases ?? [];
  const idle = databases.find(
    ({ name, isStreaming }) => !isStreaming && before.some((each) => each.name === name && !each.isStreaming),
  );
  if (!idle || (stage !== 'following' && stage !== 'reversing')) return undefined;
  if (stage === 'reversing')
    return { cause: 'NotFollowing', message: `The source applies no changes to ${idle.name}. Its log says why` };
  const said = lastWorkerErrorIn(await runtime.log(primary, LOG_LINES, signal));
  return said ? { cause: 'NotFollowing', message: `The database ${idle.name} applies no changes: ${said}` } : undefined;
}

function eventsOf(cluster: Cluster, after: ImportStatus, report: ImportReport): KubeEvent[] {
  if (!isImporting(cluster) || after.stage !== 'ended') return [];
  const warnings = after.warnings ?? [];
  if (report.isLeftOnSource) {
    const message = describeLeftOnSource(cluster, after.prefix, warnings.join('. '));
    const isGivenUp = after.task?.phase !== 'succeeded';
    return [{ type: 'Warning', reason: 'SlotsLeft', message }, ...(isGivenUp ? closedSourceEvents(cluster) : [])];
  }
  return warnings.length > 0
    ? warnings.map((message) => ({ type: 'Warning', reason: 'ImportEnded', message }))
    : [{ type: 'Normal', reason: 'ImportEnded', message: 'The import has ended, and has no slot left on either side' }];
}

export type FollowSource = Command<
  'FollowSource',
  { primary: string; connectionSecret?: string } & Omit<FollowRequest, 'connection'>
>;

/** Tells the primary what is wanted of the import, and records how that is. */
export const FollowSource: Actor<FollowSource> = {
  type: 'FollowSource',
  run: async ({ primary, connectionSecret, end, task }, tools) => {
    const { cluster, resource } = tools.observation;
    const before = cluster.status.import;
    const report = await askImage(tools, primary, 'follow', connectionSecret, {
      end,
      task,
      reopenSQL: before?.reopenSQL,
    });
    if (!report.stage || (!before && !report.prefix)) return done;
    const after = importStatusOf(report, { prefix: importPrefix(cluster), ...before, connectionSecret });
    const problem = after.problem ?? (await whyNotStreaming(primary, after, tools));
    for (const [index, event] of eventsOf(cluster, after, report).entries())
      await tools.kube
        .postEvent(resource, { ...event, occasion: `${cluster.uid}-import-${index}` })
        .catch(() => undefined);
    await updateStatus({ import: { ...after, problem } }, tools);
    return done;
  },
};
