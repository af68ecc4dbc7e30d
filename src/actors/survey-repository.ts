import { canonical } from '../api/digest.ts';
import { referenceTo } from '../api/objects.ts';
import { repositoryStatusOf, survey } from '../builders/repository-status.ts';
import { type Actor, done } from './actor.ts';
import { awaitRemotes } from './await-remotes.ts';

/** Has the primary set the repository up if it may, and read it. What it found goes to status. */
export const surveyRepository: Actor<'SurveyRepository'> = async ({ instance, repository: name, mayClaim }, tools) => {
  const { observation, kube, run } = tools;
  const { spec, status } = observation.cluster;
  const waiting = await awaitRemotes(instance, tools);
  if (waiting) return waiting;
  const found = survey.parse(
    JSON.parse(await run(instance, ['howdah-pgbackrest', 'survey', name, mayClaim ? 'claim' : 'look'])),
  );
  const repositories = spec.backup.repositories.flatMap((each) => {
    const before = status.repositories?.find((entry) => entry.name === each.name);
    return (each.name === name ? repositoryStatusOf(each, found, before, status.dataID) : before) ?? [];
  });
  if (canonical(repositories) === canonical(status.repositories)) return done;
  const ends = repositories.flatMap(({ backups = [] }) => backups.map(({ finishedAt }) => finishedAt));
  await kube.patchStatus(referenceTo(observation.resource), { repositories, lastBackupAt: ends.sort().at(-1) });

  const [before, after] = [status.repositories, repositories].map((all) =>
    all?.find((entry) => entry.name === name)?.gaps?.at(-1),
  );
  if (after?.to && after.to !== before?.to) {
    const message = `The repository ${name} lacks WAL from ${after.from} to ${after.to}, and no restore can cross that gap`;
    await kube.postEvent(observation.resource, { type: 'Warning', reason: 'ArchiveGap', message });
  }
  return done;
};
