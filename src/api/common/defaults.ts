import { canonical } from '../../lib/digest.ts';
import type { Defaults } from '../operator/defaults.ts';
import type { CommonSpec } from './cluster-spec.ts';
import { type CommonCluster, uniqueNameOf } from './cluster.ts';
import type { Resources } from './fields.ts';
import { type Place, withPathOf } from './repository.ts';

type Identity = Omit<CommonCluster, 'spec'>;

/** Once a cluster has been ready it keeps those in its status, so that no change of the settings catches it unawares. */
export const defaultsOf = ({ status, settings }: Identity): Defaults =>
  status.firstReadyAt ? (status.defaults ?? {}) : settings.defaults;

export const hasOutdatedDefaults = ({ status, settings }: Identity): boolean =>
  canonical(status.defaults ?? {}) !== canonical(settings.defaults);

interface DefaultedSpec extends CommonSpec {
  resources?: Resources;
  backup: { repositories: Place[]; useDefaultRepository?: boolean };
}

/** The spec with what it leaves to the operator. `resources` names the default that is for this kind of database. */
export function withDefaults<Spec extends DefaultedSpec>(
  spec: Spec,
  cluster: Identity,
  resources: 'resources' | 'redisResources',
): Spec {
  const defaults = defaultsOf(cluster);
  const { inheritedMetadata, backup } = spec;
  const own = `${cluster.namespace}/${uniqueNameOf(cluster)}`;
  const repository =
    backup.repositories.length === 0 && backup.useDefaultRepository !== false ? defaults.repository : undefined;
  return {
    ...spec,
    ...(defaults[resources] && { resources: spec.resources ?? defaults[resources] }),
    inheritedMetadata: { ...inheritedMetadata, labels: { ...defaults.labels, ...inheritedMetadata.labels } },
    backup: repository
      ? {
          ...backup,
          repositories: [withPathOf({ name: 'default', ...repository }, (path) => (path ? `${path}/${own}` : own))],
        }
      : backup,
  };
}
