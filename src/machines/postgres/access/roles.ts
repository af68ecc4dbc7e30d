import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { EnsureAccess } from '../../../actors/postgres/access/ensure-access.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import { secretNameOf } from '../../../builders/postgres/access/role-secret.ts';
import { isOverlapping, isRotationDue, loginIn } from '../../../builders/postgres/access/rotation.ts';
import { tlsSecretsOf } from '../../../builders/postgres/certificates.ts';
import { endpointOf } from '../../../builders/postgres/endpoints.ts';
import { digest } from '../../../lib/digest.ts';
import { memoize } from '../../../lib/memoize.ts';
import { MINUTE, SECOND } from '../../../lib/time.ts';
import { childOf, publishedSecrets } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import type { Decision } from '../../cluster/types.ts';
import { lastResultOf, pollEvery } from '../../common/polling.ts';
import { dataVersion, writerOf } from '../members/health.ts';
import { writeStatus } from '../status/write-status.ts';
import type { Rule } from '../types.ts';

/** Drift, the user's Secrets and the directory are not watched, and so are noticed within this. */
const HEALTHY_POLL_MS = MINUTE;
const BUSY_MS = 3 * MINUTE;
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

/** Changes when an overlap ends or a rotation falls due, so that neither waits for the next poll. */
function rotationStages(observation: Observation): string {
  const { cluster, now } = observation;
  return cluster.spec.roles
    .filter(({ rotateEvery }) => rotateEvery)
    .map((role) => {
      const login = loginIn(childOf(observation, 'Secret', secretNameOf(cluster, role)), role);
      return login && [isOverlapping(login, now), isRotationDue(role, login, now)];
    })
    .join();
}

export const keepAccess: Rule<EnsureAccess | WriteStatus> = (observation) => {
  const { settings, status } = observation.cluster;
  if (!settings.manageRoles && status.accessVersion)
    return writeStatus('No longer managing roles', { accessVersion: undefined, directoryProblem: undefined });
  if (!isManaged(observation) || !tlsSecretsOf(observation).tls) return undefined;
  const writer = writerOf(observation);
  const primary = writer?.pod?.reachable && writer.pod.member?.timeline ? writer.name : undefined;
  const version = wantedAccessVersion(observation);
  const poll = { key: 'access', version: `${version} ${primary} ${rotationStages(observation)}` };
  // To put off one that is failing would make its failure forgotten.
  const healthyMs =
    observation.isOperatorBusy && !lastResultOf(observation, poll)?.isPolledAgain ? BUSY_MS : HEALTHY_POLL_MS;
  const everyMs = accessProblem(observation) || status.accessVersion !== version ? FAILING_POLL_MS : healthyMs;
  return pollEvery(
    observation,
    poll,
    everyMs,
    { type: 'EnsureAccess', primary, version },
    'Checking roles, databases and their Secrets',
  );
};

export function awaitAccess(observation: Observation): Decision | undefined {
  const isBehind =
    isManaged(observation) && observation.cluster.status.accessVersion !== wantedAccessVersion(observation);
  return isBehind && writerOf(observation) ? { reason: 'Setting up roles, databases and their Secrets' } : undefined;
}
