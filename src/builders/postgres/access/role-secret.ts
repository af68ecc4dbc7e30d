import { annotations } from '../../../api/common/names.ts';
import type { Manifest } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import type { Role, SECRET_KEYS } from '../../../api/postgres/role-spec.ts';
import { type CopyAddress, copiesOf, publishedSecret } from '../../common/published-secret.ts';
import { type Endpoint, endpointOf } from '../endpoints.ts';
import type { Login } from './rotation.ts';
import { type WantedRole, wantedDatabases } from './wanted-access.ts';

export const secretNameOf = (cluster: Cluster, { name, secret: shape }: Role): string =>
  shape?.name ?? names.roleSecret(cluster.name, name);

export const roleSecretCopies = (cluster: Cluster): CopyAddress[] =>
  cluster.spec.roles
    .filter(({ ensure }) => ensure === 'present')
    .flatMap((role) => copiesOf(cluster, secretNameOf(cluster, role), role.secret?.namespaces));

/** What a role's Secret points at, if the cluster has it. */
export const serviceOf = (cluster: Cluster, { secret: shape }: WantedRole): Endpoint | undefined =>
  endpointOf(cluster, shape?.service ?? 'rw');

function databaseOf(cluster: Cluster, { name, secret: shape }: WantedRole): string {
  const present = wantedDatabases(cluster).filter(({ ensure }) => ensure === 'present');
  return shape?.database ?? (present.find(({ owner }) => owner === name) ?? present[0])?.name ?? 'postgres';
}

/** libpq's `target_session_attrs`, as JDBC's `targetServerType`. */
const SERVER_TYPES: Record<string, string> = { any: 'any', primary: 'primary', 'prefer-standby': 'preferSecondary' };

const tlsOptions = (caPath?: string): string =>
  caPath ? `sslmode=verify-full&sslrootcert=${caPath.split('/').map(encodeURIComponent).join('/')}` : 'sslmode=require';

export function roleSecret(cluster: Cluster, role: WantedRole, login: Login, ca: string): Manifest {
  const { username, password, rotatedAt, overlapUntil } = login;
  const { hosts = [], port = '', wanted } = serviceOf(cluster, role) ?? {};
  const dbname = databaseOf(cluster, role);
  const [user, escaped, path] = [username, password, dbname].map(encodeURIComponent);
  const where = `${hosts.map((host) => `${host}:${port}`).join(',')}/${path}?${tlsOptions(role.secret?.caPath)}`;
  const texts: Record<(typeof SECRET_KEYS)[number], string> = {
    username,
    password,
    host: hosts.join(','),
    port,
    dbname,
    uri: `postgresql://${user}:${escaped}@${where}${wanted ? `&target_session_attrs=${wanted}` : ''}`,
    'jdbc-uri': `jdbc:postgresql://${where}&user=${user}&password=${escaped}${wanted ? `&targetServerType=${SERVER_TYPES[wanted]}` : ''}`,
    'ca.crt': ca,
  };
  const marks = {
    [annotations.roleName]: role.name,
    [annotations.roleOrigin]: role.origin,
    ...(rotatedAt && { [annotations.rotatedAt]: rotatedAt }),
    ...(overlapUntil && { [annotations.overlapUntil]: overlapUntil }),
  };
  return publishedSecret(cluster, secretNameOf(cluster, role), texts, marks, role.secret?.keys);
}
