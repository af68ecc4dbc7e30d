import type { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { RemoveVolume } from '../../../actors/postgres/members/remove-volume.ts';
import { annotations } from '../../../api/common/names.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import { millisecondsOf } from '../../../lib/time.ts';
import { childOf, hasCome } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { primaryOf } from '../members/health.ts';
import { writeStatus } from '../status/write-status.ts';
import type { Rule } from '../types.ts';
import { checkOf, isHealthy } from '../updating/one-at-a-time.ts';

// The volumes of another major version, which no instance uses.

/** Those of an upgrade that was undone are the newest, so a cluster that is made again on its volumes would start them. */
export const markAbandoned: Rule<PatchMetadata | WriteStatus> = ({ cluster: { status }, children }) => {
  const { setAsideVolumes = [], beforeUpgrade, upgrade } = status;
  const claims = children.filter(({ kind }) => kind === 'PersistentVolumeClaim');
  const marked = claims.flatMap(({ metadata }) => (metadata.annotations?.[annotations.abandoned] ? metadata.name : []));
  const unlisted = marked.filter((name) => !setAsideVolumes.includes(name));
  if (unlisted.length > 0)
    return writeStatus('Noting the volumes of another version', { setAsideVolumes: [...setAsideVolumes, ...unlisted] });
  const spared = [...marked, ...(beforeUpgrade?.volumes ?? []), ...(upgrade?.from.volumes ?? [])];
  return claims
    .filter(({ metadata: { name } }) => setAsideVolumes.includes(name) && !spared.includes(name))
    .map((claim) => {
      const [subject, marks] = [claim.metadata.name, { [annotations.abandoned]: 'true' }];
      const command = { type: 'PatchMetadata', subject, target: referenceTo(claim), annotations: marks } as const;
      return { reason: `Marking the volume ${subject} as abandoned`, command };
    });
};

function hasExpired(observation: Observation): boolean {
  const { spec, status } = observation.cluster;
  const upgradedAt = Date.parse(status.beforeUpgrade?.upgradedAt ?? '');
  // A repository that cannot be read still shows what it had of the old data.
  const isBackedUp = spec.backup.repositories.every(({ name }) => {
    const { needsFullBackup, backups = [] } = status.repositories?.find((each) => each.name === name) ?? {};
    return needsFullBackup === false && backups.some(({ finishedAt }) => Date.parse(finishedAt) > upgradedAt);
  });
  return isBackedUp && hasCome(observation, upgradedAt + millisecondsOf(spec.upgrade.keepOldFor));
}

/** The volumes of another version go only while every instance works on its own. */
export const retireOtherVersions: Rule<RemoveVolume | WriteStatus> = (observation) => {
  const { cluster, instances, operations } = observation;
  const { setAsideVolumes, beforeUpgrade } = cluster.status;
  const primary = setAsideVolumes && primaryOf(observation);
  if (!primary || operations.length > 0 || !instances.every((each) => isHealthy(observation, each))) return undefined;
  if (hasExpired(observation)) return writeStatus('The time for a revert has passed', { beforeUpgrade: undefined });
  const claims = setAsideVolumes.flatMap((name) => childOf(observation, 'PersistentVolumeClaim', name) ?? []);
  const left = claims.map(({ metadata }) => metadata.name);
  if (left.length < setAsideVolumes.length)
    return writeStatus('Noting the volumes that are gone', { setAsideVolumes: left.length > 0 ? left : undefined });
  return claims
    .filter(({ metadata }) => !metadata.deletionTimestamp && !beforeUpgrade?.volumes?.includes(metadata.name))
    .map((claim) => {
      const [{ name }, check] = [claim.metadata, checkOf(observation, primary, instances)];
      return {
        reason: `Removing the volume ${name}, which is of another version`,
        command: { type: 'RemoveVolume', subject: name, instance: name, target: referenceTo(claim), check },
      };
    });
};
