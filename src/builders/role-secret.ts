import type { Cluster } from '../api/cluster.ts';
import { annotations, names } from '../api/names.ts';
import type { Live, Manifest } from '../api/objects.ts';
import { secret } from './child.ts';
import { services } from './services.ts';
import { type WantedRole, wantedDatabases } from './wanted-access.ts';

export const secretNameOf = (cluster: Cluster, { name, secret: shape }: WantedRole): string =>
  shape?.name ?? names.roleSecret(cluster.name, name);

/** The Service that a role's Secret points at, if the cluster has it. */
export function serviceOf(cluster: Cluster, { secret: shape }: WantedRole): Live<'Service'> | undefined {
  const name = names.service(cluster.name, shape?.service ?? 'rw');
  return services(cluster).find(({ metadata }) => metadata.name === name) as Live<'Service'> | undefined;
}

function databaseOf(cluster: Cluster, { name, secret: shape }: WantedRole): string {
  const present = wantedDatabases(cluster).filter(({ ensure }) => ensure === 'present');
  return shape?.database ?? (present.find(({ owner }) => owner === name) ?? present[0])?.name ?? 'postgres';
}

export function roleSecret(
  cluster: Cluster,
  role: WantedRole,
  { password, rotatedAt, ca }: { password: string; rotatedAt?: string; ca: string },
): Manifest {
  const service = serviceOf(cluster, role);
  const host = `${service?.metadata.name}.${cluster.namespace}.svc`;
  const port = String(service?.spec?.ports?.[0]?.port);
  const dbname = databaseOf(cluster, role);
  const [user, escaped, path] = [role.name, password, dbname].map(encodeURIComponent);
  const uri = `postgresql://${user}:${escaped}@${host}:${port}/${path}?sslmode=require`;
  const marks = {
    [annotations.roleName]: role.name,
    [annotations.roleOrigin]: role.origin,
    ...(rotatedAt && { [annotations.rotatedAt]: rotatedAt }),
  };
  const texts = { username: role.name, password, host, port, dbname, uri, 'ca.crt': ca };
  return secret(cluster, secretNameOf(cluster, role), texts, { annotations: marks });
}
