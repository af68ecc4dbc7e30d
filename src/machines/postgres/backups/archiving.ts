import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { CheckStandby } from '../../../actors/postgres/backups/check-standby.ts';
import type { EnsureRemotes } from '../../../actors/postgres/backups/ensure-remotes.ts';
import type { SurveyRepository } from '../../../actors/postgres/backups/survey-repository.ts';
import type { OwnRepository } from '../../../api/common/repository.ts';
import { dumpsToKeep } from '../../../api/postgres/backup-spec.ts';
import type { RepositoryStatus } from '../../../api/postgres/backup-status.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import { jobsOf } from '../../../builders/postgres/backups/jobs.ts';
import { repositoryKey } from '../../../builders/postgres/backups/repository-status.ts';
import { digest } from '../../../lib/digest.ts';
import { memoize } from '../../../lib/memoize.ts';
import { SECOND } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import { followed, type Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { normalEvent } from '../../common/decisions.ts';
import { lastResultOf, type Poll, pollEvery } from '../../common/polling.ts';
import { leaderOf, writerOf } from '../members/health.ts';
import { writeStatus } from '../status/write-status.ts';
import type { Rule } from '../types.ts';
import { patienceWithHoles } from './backlog.ts';

/** The user's Secrets are not watched, so a changed credential is noticed within this. */
const HEALTHY_POLL_MS = 30 * SECOND;
const FAILING_POLL_MS = 10 * SECOND;

export function statusOfRepository({ cluster }: Observation, repository: OwnRepository): RepositoryStatus | undefined {
  return cluster.status.repositories?.find(
    ({ name, key }) => name === repository.name && key === repositoryKey(repository),
  );
}

const credentialsSecretOf = (observation: Observation): ReturnType<typeof childOf> =>
  childOf(observation, 'Secret', names.remotesSecret(observation.cluster.name));

const credentialsPoll = memoize((observation: Observation): Poll => {
  const { spec, status } = observation.cluster;
  const inputs = [
    spec.backup.repositories,
    jobsOf(observation.cluster),
    dumpsToKeep(spec.backup.schedules),
    followed(observation),
    spec.inheritedMetadata,
    spec.deletionPolicy.backups,
    status.source?.archive,
    !status.source,
  ];
  return { key: 'remotes', version: digest([inputs, credentialsSecretOf(observation)?.metadata.resourceVersion]) };
});

/** Pods have been offered what the spec now says. */
export const areCredentialsCopied = (observation: Observation): boolean =>
  !!lastResultOf(observation, credentialsPoll(observation));

export const copyCredentials: Rule<EnsureRemotes | RemoveResource> = (observation) => {
  const { spec, status } = observation.cluster;
  if (spec.backup.repositories.length === 0 && !followed(observation)) {
    const secret = credentialsSecretOf(observation);
    // Not before PostgreSQL has been told to stop archiving.
    const isIdle = status.settingsVersion === observation.store.settingsVersion;
    return secret && isIdle ? remove(secret, 'the spec names no repository') : undefined;
  }
  const isFailing = status.repositories?.some(({ problem }) => problem) || status.standby?.problem;
  const [poll, everyMs] = [credentialsPoll(observation), isFailing ? FAILING_POLL_MS : HEALTHY_POLL_MS];
  return pollEvery(observation, poll, everyMs, { type: 'EnsureRemotes' }, 'Reading the Secrets that the spec names');
};

/** A repository is surveyed again as soon as anything that bears on it has changed. */
export function surveyPoll(observation: Observation, { name }: OwnRepository): Poll {
  const ends = observation.backups.map(({ status }) => status?.finishedAt && status.sequence);
  const { dataID, settingsVersion } = observation.cluster.status;
  return {
    key: `survey ${name}`,
    version: digest([credentialsPoll(observation).version, ends.filter(Boolean), dataID, settingsVersion]),
  };
}

export const surveys: Rule<SurveyRepository> = (observation) => {
  const { cluster, pause } = observation;
  const primary = writerOf(observation);
  if (!primary?.pod?.reachable || !cluster.status.dataID || !(pause || areCredentialsCopied(observation)))
    return undefined;
  return cluster.spec.backup.repositories.flatMap((repository) => {
    const known = statusOfRepository(observation, repository);
    if (pause && !known) return [];
    const command = {
      type: 'SurveyRepository',
      instance: primary.name,
      repository: repository.name,
      mayClaim: !pause,
      holePatienceMs: patienceWithHoles(observation),
    } as const;
    const everyMs = !known || known.problem || known.backlog ? FAILING_POLL_MS : HEALTHY_POLL_MS;
    return pollEvery(
      observation,
      surveyPoll(observation, repository),
      everyMs,
      command,
      `Looking at the repository ${repository.name}`,
    );
  });
};

export const forgetRepositories: Rule<WriteStatus> = ({ cluster: { spec, status } }) =>
  spec.backup.repositories.length === 0 && status.repositories
    ? writeStatus('Forgetting the repositories', { repositories: undefined, lastBackupAt: undefined })
    : undefined;

export const standbyLag: Rule<CheckStandby> = (observation) => {
  const leader = leaderOf(observation);
  if (
    !isStandby(observation.cluster) ||
    !leader?.pod?.reachable ||
    !(observation.pause || areCredentialsCopied(observation))
  )
    return undefined;
  const poll = { key: 'standby', version: credentialsPoll(observation).version };
  return pollEvery(
    observation,
    poll,
    FAILING_POLL_MS,
    { type: 'CheckStandby', instance: leader.name },
    'Measuring the lag',
  );
};

export const notePromotion: Rule<WriteStatus> = (observation) => {
  const primary = writerOf(observation);
  if (!primary || !observation.cluster.status.standby || isStandby(observation.cluster)) return undefined;
  const reason = `${primary.name} takes writes, and the cluster no longer follows another`;
  return writeStatus(reason, { standby: undefined }, normalEvent('Promoted', reason));
};

export const awaitFirstSurvey: Rule = (observation): Decision | undefined => {
  const unseen = observation.cluster.spec.backup.repositories.find((each) => !statusOfRepository(observation, each));
  return unseen && writerOf(observation) && { reason: `Setting up the repository ${unseen.name}` };
};
