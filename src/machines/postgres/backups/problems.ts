import { isStandby } from '../../../api/postgres/cluster.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import { scheduleProblem } from '../../common/schedules.ts';
import { statusOfRepository } from './archiving.ts';

// What is wrong with backups or following. It keeps a cluster from being Ready, and holds up nothing.

const MAY_PASS = new Set([
  'Unreachable',
  'AwaitingTakeover',
  'NotClaimed',
  'NotMounted',
  'RepositoryError',
  'SourceRefuses',
  'NotFollowing',
  'ArchiveBehind',
]);

export function archivingProblem(observation: Observation): ReportedProblem | undefined {
  const { cluster } = observation;
  const own = isStandby(cluster) ? [] : cluster.spec.backup.repositories;
  const [first] = own.flatMap((repository) => statusOfRepository(observation, repository)?.problem ?? []);
  return (
    first && {
      cause: first.cause,
      stalled: !MAY_PASS.has(first.cause),
      reason: `WAL is not archived. ${first.message}`,
    }
  );
}

export function protectionProblem(observation: Observation): ReportedProblem | undefined {
  const { spec, status } = observation.cluster;
  const following = isStandby(observation.cluster) ? status.standby?.problem : undefined;
  if (following) return { cause: following.cause, stalled: !MAY_PASS.has(following.cause), reason: following.message };
  return archivingProblem(observation) ?? scheduleProblem(observation.cluster, spec.backup);
}
