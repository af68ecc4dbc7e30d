import type { Live, Manifest } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';

/** The pod that Kubernetes would make. */
export function podOfWorkload({ metadata, spec }: Live<'StatefulSet'>): Manifest {
  const { metadata: marks, spec: podSpec } = spec?.template ?? {};
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...marks, name: names.pod(metadata.name), namespace: metadata.namespace },
    spec: podSpec,
  };
}
