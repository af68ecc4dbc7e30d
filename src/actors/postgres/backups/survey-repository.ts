import type { KubeEvent } from '../../../api/common/events.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import { describeStrayTimeline, type RepositoryStatus } from '../../../api/postgres/backup-status.ts';
import { type Survey, survey } from '../../../api/postgres/contract/backups.ts';
import { isStrayWAL, repositoryStatusOf } from '../../../builders/postgres/backups/repository-status.ts';
import { canonical } from '../../../lib/digest.ts';
import type { Executor } from '../../../lib/executor.ts';
import { SECOND } from '../../../lib/time.ts';
import { timelineOf } from '../../../observe/postgres/lsn.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { listTimelines } from '../../../postgres/first-image.ts';
import { withOwnSettings } from '../../../postgres/session.ts';
import { servedTimeline, switchWAL } from '../../../postgres/wal.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { awaitCredentials } from './await-credentials.ts';

async function strayTimelinesIn(
  { contents }: Survey,
  repository: string,
  primary: string,
  run: Executor,
): Promise<number[]> {
  if (!contents) return [];
  const timelines = contents.timelines ?? (await listTimelines(run, primary, repository));
  // Asked last, so that a successor's timeline is not taken for a stray one.
  const served = await servedTimeline(run, primary);
  return timelines.filter((timeline) => served && timeline > served);
}

/**
 * The archive shows which timeline is the cluster's by which has the newest WAL. A replica that was promoted by hand may
 * have written last, or a former primary that was frozen. The primary must then write again, however idle it is.
 */
function endsOnOtherTimeline({ problem, contents }: Survey, strays: number[], known?: RepositoryStatus): boolean {
  const last = contents?.progress?.wal;
  if (problem || !last) return false;
  return isStrayWAL(last, strays) || timelineOf(last) < timelineOf(known?.lastArchivedWAL ?? last);
}

function isOutdated({ ageSeconds }: Survey, { backups }: Observation): boolean {
  const began = Date.now() - (ageSeconds ?? 0) * SECOND;
  return !!ageSeconds && backups.some(({ status }) => Date.parse(status?.finishedAt ?? '') + SECOND > began);
}

function warningsOf(name: string, before?: RepositoryStatus, after?: RepositoryStatus): KubeEvent[] {
  const gap = after?.gaps?.at(-1);
  const gaps = gap?.to && gap.to !== before?.gaps?.at(-1)?.to ? [gap] : [];
  const strays = after?.strayTimelines?.filter((timeline) => !before?.strayTimelines?.includes(timeline)) ?? [];
  return [
    ...gaps.map(({ from, to }) => ({
      reason: 'ArchiveGap',
      message: `The repository ${name} lacks WAL from ${from} to ${to}, and no restore can cross that gap`,
    })),
    ...strays.map((timeline) => ({ reason: 'StrayTimeline', message: describeStrayTimeline(name, timeline) })),
  ].map((event) => ({ ...event, type: 'Warning' }));
}

export type SurveyRepository = Command<
  'SurveyRepository',
  { instance: string; repository: string; mayClaim: boolean; holePatienceMs: number }
>;

/** Has the primary set the repository up if it may, and read it. What it found goes to status. */
export const SurveyRepository: Actor<SurveyRepository> = {
  type: 'SurveyRepository',
  run: async ({ instance, repository: name, mayClaim, holePatienceMs }, tools) => {
    const { observation, kube, run } = tools;
    const { spec, status } = observation.cluster;
    const waiting = await awaitCredentials(instance, tools);
    if (waiting) return waiting;
    const found = survey.parse(
      JSON.parse(
        await run(instance, withOwnSettings(['howdah-pgbackrest', 'survey', name, mayClaim ? 'claim' : 'look'])),
      ),
    );
    const known = status.repositories?.find((entry) => entry.name === name);
    if (isOutdated(found, observation)) return retry(`a backup has ended since ${name} was read`);
    if (found.isUnfinished && !known) return retry(`${name} is still being read`);
    const strays = await strayTimelinesIn(found, name, instance, run);
    // A member discards what it wrote on a stray timeline once the primary has archived something later.
    const isStrayKept = strays.length > 0 && observation.instances.some(({ pod }) => pod?.member?.hasLeftovers);
    if (mayClaim && (isStrayKept || endsOnOtherTimeline(found, strays, known))) await switchWAL(run, instance);
    const circumstances = { now: Date.now(), dataID: status.dataID, strayTimelines: strays, holePatienceMs };
    const repositories = spec.backup.repositories.flatMap((each) => {
      const before = status.repositories?.find((entry) => entry.name === each.name);
      return (each.name === name ? repositoryStatusOf(each, found, before, circumstances) : before) ?? [];
    });
    // No backup is asked for on what an earlier survey found.
    const outcome = found.isUnfinished ? retry(`${name} is still being read`) : done;
    if (canonical(repositories) === canonical(status.repositories)) return outcome;
    const ends = repositories.flatMap(({ backups = [] }) => backups.map(({ finishedAt }) => finishedAt));
    await kube.patchStatus(referenceTo(observation.resource), { repositories, lastBackupAt: ends.sort().at(-1) });

    const after = repositories.find((entry) => entry.name === name);
    for (const event of warningsOf(name, known, after)) await kube.postEvent(observation.resource, event);
    return outcome;
  },
};
