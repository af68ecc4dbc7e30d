import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { EnsureAccess } from '../../../actors/postgres/access/ensure-access.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import type { Role } from '../../../api/postgres/role-spec.ts';
import { secretNameOf } from '../../../builders/postgres/access/role-secret.ts';
import { loginIn, overlapEnd, rotationTime } from '../../../builders/postgres/access/rotation.ts';
import { tlsSecretsOf } from '../../../builders/postgres/certificates.ts';
import { endpointOf } from '../../../builders/postgres/endpoints.ts';
import { digest } from '../../../lib/digest.ts';
import { memoize } from '../../../lib/memoize.ts';
import { SECOND } from '../../../lib/time.ts';
import { childOf, hasCome, publishedSecrets } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import type { Decision } from '../../cluster/types.ts';
import { dataVersion, writerOf } from '../members/health.ts';
import { writeStatus } from '../status/write-status.ts';
import type { Rule } from '../types.ts';
import { checkForDrift, DRIFT_POLL_MS } from './drift.ts';

const FAILING_POLL_MS = 10 * SECOND;

/** A standby cluster has its source's roles, and cannot change them. */
const isManaged = ({ cluster }: Observation): boolean => cluster.settings.manageRoles && !isStandby(cluster);

export const wantedAccessVersion = memoize((observation: Observation): string => {
  const { cluster } = observation;
  const { roles, databases, team, port, services, inheritedMetadata, hba } = cluster.spec;
  const { infrastructureRoles, protectedRoles, teams } = cluster.settings;
  const secrets = [tlsSecretsOf(observation).tls, ...publishedSecrets(observation)].map(
    (each) => each?.metadata.resourceVersion ?? '',
  );
  return digest([
    roles,
    databases,
    team,
    port,
    services,
    ['rw', 'ro'].map((name) => endpointOf(cluster, name)),
    inheritedMetadata,
    roles.some(({ overlap }) => overlap) && hba,
    infrastructureRoles,
    protectedRoles,
    teams,
    secrets.sort(),
    dataVersion(observation),
  ]);
});

export function accessProblem(observation: Observation): ReportedProblem | undefined {
  const { spec, status, settings } = observation.cluster;
  if (!settings.manageRoles && (spec.roles.length + spec.databases.length > 0 || spec.team))
    return {
      cause: 'RolesNotManaged',
      stalled: true,
      reason: "roles, databases and team are not applied, since the operator's manageRoles is false",
    };
  if (!isManaged(observation)) return undefined;
  const [first, ...more] = (['roles', 'databases'] as const).flatMap((kind) =>
    (status[kind] ?? []).flatMap(({ name, problem }) =>
      problem ? `The ${kind.slice(0, -1)} ${name} is not as defined: ${problem}` : [],
    ),
  );
  if (first)
    return {
      cause: 'AccessNotApplied',
      stalled: true,
      reason: more.length > 0 ? `${first}. Status has ${more.length} more` : first,
    };
  return status.directoryProblem
    ? { cause: 'DirectoryUnavailable', stalled: false, reason: status.directoryProblem }
    : undefined;
}

interface RotationStage {
  isOverlapOver: boolean;
  isDue: boolean;
}

const declaredRoles = ({ cluster }: Observation): Role[] => [
  ...cluster.spec.roles,
  ...cluster.settings.infrastructureRoles,
];

function rotationStages(observation: Observation): RotationStage[] {
  const { cluster } = observation;
  return declaredRoles(observation).flatMap((role) => {
    const login = role.rotateEvery && loginIn(childOf(observation, 'Secret', secretNameOf(cluster, role)), role);
    if (!login) return [];
    return {
      isOverlapOver: hasCome(observation, overlapEnd(login)),
      isDue: hasCome(observation, rotationTime(role, login)),
    };
  });
}

/** The user's Secrets and the directory are not watched. */
function hasUnwatchedInputs(observation: Observation): boolean {
  const [{ spec, settings }, roles] = [observation.cluster, declaredRoles(observation)];
  return !!spec.team || settings.teams.superuserTeams.length > 0 || roles.some(({ passwordSecret }) => passwordSecret);
}

export const keepAccess: Rule<EnsureAccess | WriteStatus> = (observation) => {
  const { settings, status } = observation.cluster;
  if (!settings.manageRoles && status.accessVersion)
    return writeStatus('No longer managing roles', { accessVersion: undefined, directoryProblem: undefined });
  if (!isManaged(observation) || !tlsSecretsOf(observation).tls) return undefined;
  const writer = writerOf(observation);
  const primary = writer?.pod?.reachable && writer.pod.member?.timeline ? writer.name : undefined;
  const version = wantedAccessVersion(observation);
  const stages = rotationStages(observation);
  const next = childOf(observation, 'Secret', names.nextPasswords(observation.cluster.name));
  const isFailing = accessProblem(observation) || status.accessVersion !== version;
  const isPolled = hasUnwatchedInputs(observation) || stages.some(({ isDue }) => isDue);
  const everyMs = isFailing ? FAILING_POLL_MS : isPolled ? DRIFT_POLL_MS : undefined;
  return checkForDrift(
    observation,
    { key: 'access', inputs: [version, primary, stages, next?.metadata.resourceVersion], everyMs },
    { type: 'EnsureAccess', primary, version },
    'Checking roles, databases and their Secrets',
  );
};

export function awaitAccess(observation: Observation): Decision | undefined {
  const isBehind =
    isManaged(observation) && observation.cluster.status.accessVersion !== wantedAccessVersion(observation);
  return isBehind && writerOf(observation) ? { reason: 'Setting up roles, databases and their Secrets' } : undefined;
}
