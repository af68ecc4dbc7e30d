import type { Cluster } from './cluster.ts';
import { DEFAULT_ROLE } from './names.ts';

export const BUILT_IN_DATABASES = ['postgres', 'template0', 'template1'];

/** The one that commands use when they are given none, as far as the manifest and status tell. */
export function ownDatabaseOf({ spec, status }: Pick<Cluster, 'spec' | 'status'>): string | undefined {
  const isDropped = (name: string): boolean =>
    spec.databases.some((each) => each.name === name && each.ensure === 'absent');
  const known = (status.databases ?? [])
    .map(({ name }) => name)
    .filter((name) => !BUILT_IN_DATABASES.includes(name) && !isDropped(name));
  return known.find((name) => name === DEFAULT_ROLE) ?? known[0];
}
