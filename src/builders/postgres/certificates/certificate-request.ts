import { isIP } from 'node:net';
import type { Manifest } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import { child, clusterLabels } from '../../common/child.ts';
import { serverNames } from '../endpoints.ts';

/** cert-manager's Certificate. */
export function certificateRequest(cluster: Cluster): Manifest {
  const name = names.issued(cluster.name);
  const spec = {
    secretName: name,
    // The labels bring it into the watch cache, so a renewal is seen at once.
    secretTemplate: { labels: clusterLabels(cluster) },
    issuerRef: cluster.spec.tls.issuerRef,
    commonName: names.service(cluster.name, 'rw'),
    dnsNames: serverNames(cluster).filter((host) => !isIP(host)),
    ipAddresses: serverNames(cluster).filter(isIP),
    usages: ['digital signature', 'key encipherment', 'server auth'],
  };
  return child(cluster, { kind: 'Certificate', name, body: { spec } });
}
