import { isIP } from 'node:net';
import { childNames } from '../../../api/common/child-names.ts';
import { uniqueNameOf } from '../../../api/common/cluster.ts';
import type { Manifest } from '../../../api/common/objects.ts';
import { child, clusterLabels } from '../child.ts';
import type { CertifiedCluster } from './tls-secrets.ts';

/** cert-manager's Certificate. */
export function certificateRequest(cluster: CertifiedCluster): Manifest {
  const name = childNames.issued(uniqueNameOf(cluster));
  const spec = {
    secretName: name,
    // The labels bring it into the watch cache, so a renewal is seen at once.
    secretTemplate: { labels: clusterLabels(cluster) },
    issuerRef: cluster.spec.tls.issuerRef,
    commonName: cluster.commonName,
    dnsNames: cluster.serverNames.filter((host) => !isIP(host)),
    ipAddresses: cluster.serverNames.filter(isIP),
    usages: ['digital signature', 'key encipherment', 'server auth'],
  };
  return child(cluster, { kind: 'Certificate', name, body: { spec } });
}
