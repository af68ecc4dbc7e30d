import { isStandby } from '../../../api/postgres/cluster.ts';
import { isClosedForImport } from '../../../api/postgres/import-status.ts';
import { standardServices } from '../../../builders/postgres/services.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { isPromotable } from '../../common/members.ts';
import type { Answer } from '../../common/status/parts.ts';
import { statusOfRepository } from '../backups/archiving.ts';
import { archivingProblem } from '../backups/problems.ts';
import { isFollowing, primaryOf, writerOf } from '../members/health.ts';
import { describeReadOnlyDefault, writeRefusal } from '../members/writes.ts';
import { divergenceOf } from '../rebuilding/divergence.ts';

export function available(observation: Observation): Answer {
  const { cluster, store } = observation;
  const primary = primaryOf(observation);
  if (!primary) return [false, 'NoPrimary', 'No instance takes writes'];
  if (isClosedForImport(cluster)) return [false, 'Importing', 'Applications are kept out until the cut-over'];
  const service = standardServices(cluster)[0]?.metadata.name;
  if (service && !childOf(observation, 'Service', service))
    return [false, 'NoService', `The Service ${service} is missing`];
  if (store.config?.synchronous_mode_strict && store.syncStandbys.length === 0) {
    return [false, 'NoStandby', 'Commits wait for a standby, since replication is strict'];
  }
  const refusal = writeRefusal(observation);
  const stillReads = isStandby(cluster) && refusal?.cause.startsWith('Disk');
  if (refusal && !stillReads) return [false, refusal.cause, refusal.message];
  if (isStandby(cluster)) return [true, 'StandbyServes', `${primary.name} takes reads`];
  if (!writerOf(observation)) return [false, 'Promoting', `${primary.name} is being promoted`];
  return [true, 'PrimaryServes', describeReadOnlyDefault(observation) ?? `${primary.name} takes writes`];
}

export function redundant(observation: Observation): Answer {
  const { instances, store } = observation;
  if (isStandby(observation.cluster)) return [false, 'Standby', 'A standby cluster acknowledges no commit'];
  if (!store.config?.synchronous_mode)
    return [false, 'Asynchronous', 'Commits are acknowledged before any standby has them'];
  if (/^(off|local|false|no|0)$/i.test(store.accepted?.parameters.synchronous_commit ?? '')) {
    return [false, 'Asynchronous', 'The parameter synchronous_commit keeps commits from waiting for a standby'];
  }
  const standbys = instances.filter(
    (instance) =>
      store.syncStandbys.includes(instance.name) &&
      isPromotable(instance) &&
      isFollowing(observation, instance) &&
      !divergenceOf(observation, instance),
  );
  if (standbys.length === 0 || store.syncLeader !== store.leader)
    return [false, 'NoSynchronousStandby', 'No standby confirms commits'];
  return [true, 'SynchronousStandby', `Every commit is also on ${standbys.map(({ name }) => name).join(' and ')}`];
}

export function archiving(observation: Observation): Answer {
  const { repositories } = observation.cluster.spec.backup;
  if (repositories.length === 0) return [false, 'NoRepository', 'The spec names no backup.repositories'];
  if (isStandby(observation.cluster)) return [false, 'Standby', 'A standby cluster archives once it is promoted'];
  const problem = archivingProblem(observation);
  if (problem) return [false, problem.cause, problem.reason];
  const unseen = repositories.find((repository) => !statusOfRepository(observation, repository));
  if (unseen) return [false, 'SettingUp', `The repository ${unseen.name} has yet to be set up`];
  return [true, 'WALArchived', `WAL reaches ${repositories.map(({ name }) => name).join(' and ')}`];
}
