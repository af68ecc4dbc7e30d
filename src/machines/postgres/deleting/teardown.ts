import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { SetFinalizer } from '../../../actors/common/set-finalizer.ts';
import { names } from '../../../api/postgres/names.ts';
import { releaseChildren, removeWorkloads } from '../../common/teardown.ts';
import type { Rule } from '../types.ts';

export const stopInstances: Rule<RemoveResource> = ({ instances }) => removeWorkloads(instances);

export const release: Rule<RemoveResource | SetFinalizer> = (observation) =>
  releaseChildren(observation, names.remotesSecret(observation.cluster.name));
