import type { Cluster } from '../api/cluster.ts';
import { names } from '../api/names.ts';
import type { Manifest } from '../api/objects.ts';
import { secret } from './child.ts';

export function roleSecret(cluster: Cluster, role: string, password: string, caCertificate: string): Manifest {
  const host = `${names.service(cluster.name, 'rw')}.${cluster.namespace}.svc`;
  const port = String(cluster.spec.port);
  const user = encodeURIComponent(role);
  return secret(cluster, names.roleSecret(cluster.name, role), {
    username: role,
    password,
    host,
    port,
    dbname: role,
    uri: `postgresql://${user}:${encodeURIComponent(password)}@${host}:${port}/${user}?sslmode=require`,
    'ca.crt': caCertificate,
  });
}
