import { z } from 'zod';
import { childNames } from '../../api/common/child-names.ts';
import { type CommonCluster, uniqueNameOf } from '../../api/common/cluster.ts';
import { labels } from '../../api/common/names.ts';
import type { Live, LiveObject } from '../../api/common/objects.ts';
import { memoizeLast } from '../../lib/memoize.ts';
import { readJson } from '../../lib/read-json.ts';
import { childOf } from './observation.ts';

const specIn = memoizeLast((configMap: Live<'ConfigMap'>, schema: z.ZodType) => readJson(schema, configMap.data?.spec));

/** The last valid spec that the operator took up. A pause and an invalid edit both leave it as it was. */
export function lastAppliedSpec<Spec>(
  schema: z.ZodType<Spec>,
  cluster: Pick<CommonCluster, 'engine' | 'name' | 'uid'>,
  children: LiveObject[],
): Spec | undefined {
  const configMap = childOf({ children }, 'ConfigMap', childNames.appliedSpec(uniqueNameOf(cluster)));
  return configMap?.metadata.labels?.[labels.clusterUID] === cluster.uid
    ? (specIn(configMap, schema) as Spec)
    : undefined;
}
