import type { Cluster } from '../../../api/postgres/cluster.ts';
import type { TaskState } from '../../../api/postgres/contract/tasks.ts';
import type { VersionedImage } from '../../../api/postgres/major-version.ts';
import { configuredImage, versionInForce } from '../../../api/postgres/versions.ts';

/** The backup that a task has chosen is of another major version, and this image has that. */
export function imageForBackup(cluster: Cluster, { cause, message }: TaskState): VersionedImage | undefined {
  // The first image says it in these words alone.
  const version = Number(cause === 'WrongVersion' && /^The backup \S+ is of PostgreSQL (\d+)/.exec(message)?.[1]);
  const known = [versionInForce(cluster), ...(cluster.status.formerImages ?? [])];
  const image = known.find((each) => each.version === version)?.image ?? configuredImage(cluster.settings, version);
  return image ? { version, image } : undefined;
}
