import { generationOf } from '../common/child-names.ts';
import type { Settings } from '../operator/settings.ts';
import type { ClusterSpec } from './cluster-spec.ts';
import type { ClusterStatus } from './cluster-status.ts';
import type { Cluster } from './cluster.ts';
import { DEFAULT_VERSION, type VersionedImage } from './major-version.ts';
import { names } from './names.ts';

export function configuredImage({ images, defaultImage }: Settings, version: number): string | undefined {
  const named: Record<string, string | undefined> = images;
  return named[version] ?? (version === DEFAULT_VERSION ? defaultImage : undefined);
}

/** Builders and rules go by the version and the image that the data has. An edit of either is only a wish at first. */
export function withVersionInForce(spec: ClusterSpec, status: ClusterStatus): Pick<Cluster, 'spec' | 'declared'> {
  const { version = spec.version, runningImage: image = spec.image } = status;
  return { spec: { ...spec, version, image }, declared: { version: spec.version, image: spec.image } };
}

export const declaredOf = ({ spec, declared = spec }: Cluster): Pick<ClusterSpec, 'version' | 'image'> => declared;

export const imageOf = ({ spec, status, settings }: Cluster): string =>
  spec.image ?? status.image ?? settings.defaultImage;

export const versionInForce = (cluster: Cluster): VersionedImage => ({
  version: cluster.spec.version,
  image: imageOf(cluster),
});

/** For a scratch pod of another version. */
export function onVersion(cluster: Cluster, other?: VersionedImage): Cluster {
  return other ? { ...cluster, spec: { ...cluster.spec, version: other.version, image: other.image } } : cluster;
}

/** What status says once the data is of that version. */
export function changeOfVersion(cluster: Cluster, { version, image }: VersionedImage): ClusterStatus {
  const [{ status }, declared, former] = [cluster, declaredOf(cluster), versionInForce(cluster)];
  const others = (status.formerImages ?? []).filter((each) => ![version, former.version].includes(each.version));
  const poolerImage = status.poolerImage ?? former.image;
  return {
    version,
    runningImage: image,
    image: declared.image && declared.version === version ? undefined : image,
    // New pods would close the connections that they have just held.
    poolerImage: poolerImage === image || cluster.spec.poolers.length === 0 ? undefined : poolerImage,
    formerImages: [...others, former],
  };
}

/** The name that a new claim would have, or a later one if a volume of another version has that. */
export function unusedVolumeName({ setAsideVolumes = [] }: ClusterStatus, instance: string, name: string): string {
  if (!setAsideVolumes.includes(name)) return name;
  return names.volume(instance, Math.max(...setAsideVolumes.map(generationOf)) + 1);
}
