import { annotations } from '../../../api/common/names.ts';
import type { Manifest } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import { secret } from '../../common/child.ts';
import { type Endpoint, endpointOf } from '../endpoints.ts';
import { wantedDatabases, type WantedRole } from './wanted-access.ts';

export const secretNameOf = (cluster: Cluster, { name, secret: shape }: WantedRole): string =>
  shape?.name ?? names.roleSecret(cluster.name, name);

/** What a role's Secret points at, if the cluster has it. */
export const serviceOf = (cluster: Cluster, { secret: shape }: WantedRole): Endpoint | undefined =>
  endpointOf(cluster, shape?.service ?? 'rw');

function databaseOf(cluster: Cluster, { name, secret: shape }: WantedRole): string {
  const present = wantedDatabases(cluster).filter(({ ensure }) => ensure === 'present');
  return shape?.database ?? (present.find(({ owner }) => owner === name) ?? present[0])?.name ?? 'postgres';
}

export function roleSecret(
  cluster: Cluster,
  role: WantedRole,
  { password, rotatedAt, ca }: { password: string; rotatedAt?: string; ca: string },
): Manifest {
  const { hosts = [], port = '', wanted } = serviceOf(cluster, role) ?? {};
  const dbname = databaseOf(cluster, role);
  const [user, escaped, path] = [role.name, password, dbname].map(encodeURIComponent);
  const servers = hosts.map((host) => `${host}:${port}`).join(',');
  const choice = wanted ? `&target_session_attrs=${wanted}` : '';
  const uri = `postgresql://${user}:${escaped}@${servers}/${path}?sslmode=require${choice}`;
  const marks = {
    [annotations.roleName]: role.name,
    [annotations.roleOrigin]: role.origin,
    ...(rotatedAt && { [annotations.rotatedAt]: rotatedAt }),
  };
  const texts = { username: role.name, password, host: hosts.join(','), port, dbname, uri, 'ca.crt': ca };
  return secret(cluster, secretNameOf(cluster, role), texts, { annotations: marks });
}
