import { labels } from '../../api/common/names.ts';
import type { Live, LiveObject } from '../../api/common/objects.ts';
import { clusterSpec, type ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import type { ClusterResource } from '../../api/postgres/cluster.ts';
import { names } from '../../api/postgres/names.ts';
import { memoize } from '../../lib/memoize.ts';
import { readJson } from '../../lib/read-json.ts';
import { childOf } from '../common/observation.ts';

const specIn = memoize((configMap: Live<'ConfigMap'>) => readJson(clusterSpec, configMap.data?.spec));

/** The last valid spec that the operator took up. A pause and an invalid edit both leave it as it was. */
export function lastAppliedSpec({ metadata }: ClusterResource, children: LiveObject[]): ClusterSpec | undefined {
  const configMap = childOf({ children }, 'ConfigMap', names.appliedSpec(metadata.name));
  return configMap?.metadata.labels?.[labels.clusterUID] === metadata.uid ? specIn(configMap) : undefined;
}
