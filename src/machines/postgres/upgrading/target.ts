import { isOpen } from '../../../api/common/maintenance-window.ts';
import { type Cluster, isStandby } from '../../../api/postgres/cluster.ts';
import { isImporting } from '../../../api/postgres/import-status.ts';
import type { VersionedImage } from '../../../api/postgres/major-version.ts';
import { configuredImage, declaredOf, imageOf } from '../../../api/postgres/versions.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';

// Whether an upgrade is wanted, and whether it may be.

/** What an upgrade or a rehearsal goes to, or why it cannot. */
export function targetFor(cluster: Cluster, version: number, given?: string): VersionedImage | string {
  const { spec, settings } = cluster;
  const image = given ?? configuredImage(settings, version);
  if (version <= spec.version) return `the data is of PostgreSQL ${spec.version}, and a version can only be raised`;
  if (isStandby(cluster))
    return "a standby cluster has its source's version. Upgrade the source and make the standby anew, or promote this one first";
  if (isImporting(cluster)) return 'an import is under way. End it first';
  if (!image) return `there is no image for it: set image, or the operator's setting images.${version}`;
  if (image === imageOf(cluster))
    return `the image ${image} has PostgreSQL ${spec.version}: set image to one that has ${version}`;
  return { version, image };
}

export function wishOf({ cluster }: Observation): VersionedImage | string | undefined {
  const { version, image } = declaredOf(cluster);
  return version === cluster.spec.version ? undefined : targetFor(cluster, version, image);
}

/** It failed or was undone, and the edit that would have it tried again has not come. */
export function heldFailure({ cluster, resource }: Observation): string | undefined {
  const { version, generation = resource.metadata.generation, message } = cluster.status.failedUpgrade ?? {};
  return version === declaredOf(cluster).version && generation === resource.metadata.generation ? message : undefined;
}

export function wantedUpgrade(observation: Observation): VersionedImage | undefined {
  const wish = wishOf(observation);
  return typeof wish === 'string' || heldFailure(observation) ? undefined : wish;
}

export function isInWindow({ cluster, now }: Observation): boolean {
  const windows = cluster.spec.maintenanceWindows;
  return windows.length === 0 || windows.some((window) => isOpen(window, now));
}

/** It keeps the cluster from being Ready, and holds up nothing. */
export function versionProblem(observation: Observation): ReportedProblem | undefined {
  const { cluster } = observation;
  const { spec, status } = cluster;
  const [{ version }, wish, failure] = [declaredOf(cluster), wishOf(observation), heldFailure(observation)];
  const problem = (cause: string, reason: string): ReportedProblem => ({ cause, reason, stalled: true });
  const putBack = `put version back to ${spec.version}`;
  if (typeof wish === 'string')
    return problem('UpgradeRefused', `The cluster does not move to version ${version}, since ${wish}. Or ${putBack}`);
  if (failure) return problem('UpgradeFailed', failure);
  const obstacles = status.upgrade?.obstacles ?? [];
  if (obstacles.length > 0)
    return problem(
      'UpgradeBlocked',
      `The upgrade to ${version} is blocked. Mend these, or ${putBack}. ${obstacles.join('. ')}`,
    );
  const refused = wish ? undefined : status.refusedImage;
  return (
    refused &&
    problem(
      'ImageRefused',
      `The image ${refused.image} has PostgreSQL ${refused.version}, but version is ${version}, so no instance gets it`,
    )
  );
}

/** What status says of an upgrade whose checks have passed, and that waits for a maintenance window. */
export function pendingUpgrade(observation: Observation): string | undefined {
  const { stage, to, obstacles = [], warnings = [] } = observation.cluster.status.upgrade ?? {};
  if (stage !== 'waiting' || obstacles.length > 0 || isInWindow(observation)) return undefined;
  return [`upgrade to PostgreSQL ${to?.version}`, ...warnings].join('. ');
}
