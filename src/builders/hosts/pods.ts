import { names } from '../../api/names.ts';
import type { Live, Manifest } from '../../api/objects.ts';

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
