import { locationOf, type Repository } from '../../../api/common/repository.ts';
import { dumpsToKeep } from '../../../api/postgres/backup-spec.ts';
import type { DescribedRepository } from '../../../api/postgres/contract/files.ts';
import { names } from '../../../api/postgres/names.ts';
import { secret } from '../../../builders/common/child.ts';
import { jobsOf } from '../../../builders/postgres/backups/jobs.ts';
import { describeRepository } from '../../../builders/postgres/backups/pgbackrest.ts';
import { upstreamRelay } from '../../../builders/postgres/configuration/upstream-relay.ts';
import { repositoryClaimsOf } from '../../../builders/postgres/pods/pod-intent.ts';
import { canonical } from '../../../lib/digest.ts';
import { followed, mayRunFirstImage, runsFirstImage } from '../../../observe/postgres/observation.ts';
import { type Command, done, Refusal } from '../../common/actor.ts';
import { asStatusProblem } from '../../common/as-problem.ts';
import { requireClaim } from '../../common/require-claim.ts';
import { writeSecret } from '../../common/write-secret.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor, Tools } from '../actor.ts';
import { readPrimary } from '../user-secrets.ts';
import { readRepository } from './read-repository.ts';

async function readIfSupported(tools: Tools, repository: Repository): Promise<DescribedRepository> {
  if (!repository.s3 && tools.observation.instances.some(runsFirstImage))
    throw new Refusal('OldImage', "the cluster's image only knows repositories in S3: give it a newer one");
  return readRepository(tools, repository);
}

function describe(tools: Tools, repository: Repository): Promise<DescribedRepository> {
  return readIfSupported(tools, repository).catch((error: unknown) => ({
    ...describeRepository(tools.observation.cluster, repository, {}),
    ...asStatusProblem(error),
  }));
}

async function filesOf(tools: Tools): Promise<Record<string, string>> {
  const { cluster } = tools.observation;
  const { namespace, name, uid, spec, status } = cluster;
  const repositories = await Promise.all(
    spec.backup.repositories.map(async (repository) => ({
      ...(await describe(tools, repository)),
      whenBehind: repository.whenBehind,
      // With no source, its data is either new, which the system identifier shows, or on the archive's own kept volumes.
      mayTakeOver: !status.source || status.source.archive === locationOf(repository, cluster),
    })),
  );
  const upstream = followed(tools.observation);
  const primary = upstream?.primary && (await readPrimary(tools, upstream.primary).catch(asStatusProblem));
  const repository = upstream?.repository && (await describe(tools, upstream.repository));
  return {
    'remotes.json': canonical({
      cluster: { namespace, name, uid },
      repositories,
      jobs: jobsOf(cluster),
      dumpsToKeep: dumpsToKeep(spec.backup.schedules),
      standby: { primary, repository },
    }),
    ...(primary && 'parameters' in primary && upstreamRelay(primary)),
  };
}

async function mountableClaims(tools: Tools): Promise<string[] | undefined> {
  const { observation } = tools;
  const [wanted, mountable]: [string[], string[]] = [repositoryClaimsOf(observation.cluster), []];
  for (const name of wanted) {
    const isOfUse = !mayRunFirstImage(observation) || observation.cluster.status.repositoryClaims?.includes(name);
    if (isOfUse && !(await requireClaim(name, tools).catch(asStatusProblem))) mountable.push(name);
  }
  return wanted.length > 0 ? mountable : undefined;
}

export type EnsureRemotes = Command<'EnsureRemotes'>;

/** Gathers all that pods need in order to reach repositories and other clusters, into the one Secret that they mount. */
export const EnsureRemotes: Actor<EnsureRemotes> = {
  type: 'EnsureRemotes',
  run: async (_, tools) => {
    const { cluster } = tools.observation;
    const name = names.remotesSecret(cluster.name);
    // A deletion in the foreground takes whatever has an owner at once, and the purge needs this.
    const disposable = cluster.spec.deletionPolicy.backups !== 'Delete';
    await writeSecret(secret(cluster, name, await filesOf(tools), { disposable }), tools);
    await updateStatus({ repositoryClaims: await mountableClaims(tools) }, tools);
    return done;
  },
};
