import { locationOf, otherRepository, type Repository, storeOf } from '../../../api/common/repository.ts';
import type { PostgresBackup } from '../../../api/postgres/backup.ts';
import type { DescribedRepository } from '../../../api/postgres/contract/files.ts';
import type { VersionedImage } from '../../../api/postgres/major-version.ts';
import { type RestoreSpec, type Target, targetRefusal } from '../../../api/postgres/restore-spec.ts';
import { onVersion } from '../../../api/postgres/versions.ts';
import { jobsOf } from '../../../builders/postgres/backups/jobs.ts';
import { clusterParameters, initdbOptions, userSettings } from '../../../builders/postgres/configuration/parameters.ts';
import { postgresqlConf } from '../../../builders/postgres/configuration/postgresql-conf.ts';
import { followSettingsOf } from '../../../builders/postgres/import.ts';
import { amountOf } from '../../../lib/quantity.ts';
import { standardTime } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Origin } from '../../../observe/postgres/task.ts';
import { Refusal } from '../../common/actor.ts';
import type { Tools } from '../actor.ts';
import { readRepository } from '../backups/read-repository.ts';
import { readConnection, readPrimary } from '../user-secrets.ts';

/** Most of a `fillRequest` or a `drillRequest` of the contract. It holds secrets. */
type Request = { repository?: DescribedRepository } & Record<string, unknown>;

async function locate({ repository, backup, backupRef }: RestoreSpec, tools: Tools): Promise<[Repository, string]> {
  const { namespace, name, spec } = tools.observation.cluster;
  if (backupRef) {
    const found = (await tools.kube.get({ kind: 'PostgresBackup', namespace, name: backupRef })) as
      | PostgresBackup
      | undefined;
    if (found?.status?.backup) return [otherRepository.parse(found.status.repository), found.status.backup.id];
    const state = found ? `is ${found.status?.phase ?? 'Pending'}, not Succeeded` : `does not exist in ${namespace}`;
    throw new Refusal('NoBackup', `The PostgresBackup ${backupRef} ${state}`);
  }
  if (repository && storeOf(repository)) return [repository, backup];
  const own = [...spec.backup.repositories, spec.standby?.repository].find(
    (each) => each && each.name === (repository?.name ?? each.name),
  );
  if (own) return [own, backup];
  throw new Refusal(
    'NoRepository',
    `${name} has no repository${repository ? ` ${repository.name}` : ''} to restore from`,
  );
}

function standardTarget(target: Target = {}): Target {
  const refusal = targetRefusal(target);
  if (refusal) throw new Refusal('BadTarget', refusal);
  const { time, timeline } = target;
  return { ...target, time: time && standardTime(time), timeline: Number(timeline) || timeline };
}

/** In the cluster's own archive, any timeline above this one is stray. */
function servedTimelineIn(repository: Repository, { cluster, store, instances, now }: Observation): number | undefined {
  const own = cluster.spec.backup.repositories.find(
    (each) => locationOf(each, cluster) === locationOf(repository, cluster),
  );
  if (!own) return undefined;
  const { member } = instances.find(({ name }) => name === store.leader)?.pod ?? {};
  if (store.leaseExpires > now && member?.role === 'primary' && member.timeline) return member.timeline;
  // With no primary, status may be from before a failover that gave the stray timeline's number to a real one.
  const { strayTimelines = [] } = cluster.status.repositories?.find(({ name }) => name === own.name) ?? {};
  return strayTimelines.some((stray) => stray > (store.timeline ?? Infinity)) ? store.timeline : undefined;
}

/** The claim of the repository that it reads, if that is on a volume. A standby cluster's pods have theirs anyway. */
export async function claimOf(origin: Origin, tools: Tools): Promise<string | undefined> {
  if ('import' in origin) return origin.import.repository?.volume?.claimName;
  return 'restore' in origin ? (await locate(origin.restore, tools))[0].volume?.claimName : undefined;
}

async function sourceOf(origin: Origin, tools: Tools): Promise<Request> {
  if ('restore' in origin) {
    const [repository, backup] = await locate(origin.restore, tools);
    const { target, ifEmpty } = origin.restore;
    const [timeline, systemID] = [
      servedTimelineIn(repository, tools.observation),
      tools.observation.cluster.status.systemID,
    ];
    const served = timeline && systemID ? { timeline, systemID } : undefined;
    return {
      repository: await readRepository(tools, repository),
      backup,
      target: standardTarget(target),
      ifEmpty,
      served,
    };
  }
  if ('import' in origin) {
    const { connectionSecret = '', repository, backup = 'latest', databases, follow } = origin.import;
    return repository
      ? { repository: await readRepository(tools, repository), backup, logical: true, databases }
      : {
          connection: await readConnection(tools, connectionSecret),
          databases,
          follow: follow ? followSettingsOf(tools.observation.cluster) : undefined,
        };
  }
  if ('copied' in origin) return origin;
  const { repository, primary } = origin.standby;
  return repository
    ? { standby: true, repository: await readRepository(tools, repository), backup: 'latest' }
    : { standby: true, primary: primary && (await readPrimary(tools, primary)) };
}

/** Where the data comes from, and the settings of the scratch server that opens it. */
export async function requestFor(origin: Origin, tools: Tools, otherVersion?: VersionedImage): Promise<Request> {
  const { cluster, store } = tools.observation;
  const { spec } = onVersion(cluster, otherVersion);
  const parameters = clusterParameters(spec, store.accepted ?? userSettings(spec), amountOf(spec.storage.size));
  return {
    ...(await sourceOf(origin, tools)),
    conf: postgresqlConf(parameters),
    prepared: Number(parameters.max_prepared_transactions ?? 0),
    initdb: initdbOptions(spec),
    jobs: jobsOf(cluster),
  };
}
