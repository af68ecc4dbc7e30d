import { type Reference, referenceTo } from '../../../api/common/objects.ts';
import { names, type StoreKey } from '../../../api/postgres/names.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';

export function storeReference(observation: Observation, key: StoreKey): Reference {
  const name = names.store(observation.cluster.name, key);
  const configMap = childOf(observation, 'ConfigMap', name);
  if (!configMap) throw new Error(`the ConfigMap ${name} is missing`);
  return referenceTo(configMap);
}
