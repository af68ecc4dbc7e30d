import type { Field, Json } from './foreign-manifest.ts';

/** Knows the manifests of one other operator. */
export interface Converter {
  group: string;
  kind: string;
  /** For its other kinds that add to a cluster: the field that names the cluster. */
  companions: Record<string, string[]>;
  /** Gives a PostgresCluster's spec, which may have blank fields. */
  specOf(cluster: Field, companions: (kind: string) => Field[]): Json;
}

export const OWN_IMAGE = 'Howdah runs its own image. docs/extensions.md says how to add to it';
export const FOREIGN_ARCHIVE =
  "Howdah cannot read that operator's backups. Bring the data over with source.import or standby.primary";
export const OWN_USER = 'Howdah runs as its own user, and mounts its own volumes';

/** From an image's tag, such as `17.2-bookworm` or `debian-14.2-2.1.1`. */
export const majorIn = (tag = ''): number | undefined => Number(/(?:^|-)(\d\d)(?=[.-]|$)/.exec(tag)?.[1]) || undefined;

export const loadBalancer = (name: string, target: string, spec?: Json, metadata?: Json): Json => ({
  name,
  target,
  metadata,
  spec: { type: 'LoadBalancer', ...spec },
});
