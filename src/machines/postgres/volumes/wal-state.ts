import { annotations, labels } from '../../../api/common/names.ts';
import { names } from '../../../api/postgres/names.ts';
import { describeBytes } from '../../../lib/quantity.ts';
import {
  type Instance,
  mayRunFirstImage,
  type Observation,
  runsFirstImage,
} from '../../../observe/postgres/observation.ts';
import type { ChangeRefusal } from '../../common/members.ts';
import { sizeRange, whyResizeCannotHelp } from '../../common/volumes/size.ts';
import { leaderOf } from '../members/health.ts';

// The spec only decides whether a WAL volume is made. Once there is one, its data needs it for good, so the way to be
// rid of it is a rebuild.

/** The instance as the rules for sizes and claims need it, to take its WAL volume for its volume. */
export function withWALAsVolume({ cluster }: Observation, instance: Instance): Instance {
  const { walVolume, group, pod } = instance;
  const { probe, member } = pod ?? {};
  const report = member?.serverReport;
  const serverReport = report && { ...report, percentUsed: report.walPercentUsed ?? 0 };
  return {
    ...instance,
    volume: walVolume,
    formerVolumes: [],
    group: { ...group, storage: cluster.spec.walStorage ?? group.storage },
    pod: pod && {
      ...pod,
      member: member && { ...member, serverReport },
      probe: probe?.walDisk && { ...probe, ...probe.walDisk, dataBytes: probe.walBytes },
    },
  };
}

/** Its data may have WAL on a volume of its own, whether or not that is still there. */
export const needsWALVolume = ({ volume, walVolume }: Instance): boolean =>
  !!volume?.object.metadata.annotations?.[annotations.hasWALVolume] || !!walVolume?.bound;

export const mountsWALVolume = (instance: Instance): boolean =>
  needsWALVolume(instance) || (!!instance.walVolume && !instance.walVolume.terminating);

/** A claim that a running pod uses has at most lost its label. */
export function whyWALIsLost(instance: Instance): string | undefined {
  const { volume, walVolume, pod } = instance;
  const isLost = walVolume ? walVolume.terminating || walVolume.lost : !pod?.reachable;
  return volume && needsWALVolume(instance) && isLost
    ? `its WAL volume ${names.walVolume(volume.name)} was deleted`
    : undefined;
}

/** Why only a rebuild can give it the WAL volume that the spec asks for, or none. */
export function whyWALMustMove(observation: Observation, instance: Instance): string | undefined {
  const { walVolume } = instance;
  if (!walVolume?.bound) return undefined;
  if (!observation.cluster.spec.walStorage) return 'the spec no longer asks for a WAL volume';
  const why = whyResizeCannotHelp(withWALAsVolume(observation, instance), walVolume);
  return why && `for its WAL, ${why}`;
}

const FULLEST = 0.8;

/** Why it gets no new WAL volume, though the spec asks for one. */
export function walVolumeRefusal(observation: Observation, instance: Instance): Required<ChangeRefusal> | undefined {
  const { walStorage } = observation.cluster.spec;
  if (!walStorage) return undefined;
  const refuse = (cause: string, why: string): Required<ChangeRefusal> => ({
    cause,
    reason: `walStorage is not applied to ${instance.name}: ${why}`,
  });
  if (observation.instances.some(runsFirstImage))
    return refuse('OldImage', "the cluster's image knows of no WAL volume, so give it a newer one");
  if (walStorage.className && !observation.platform.storageClasses.has(walStorage.className))
    return refuse('NoStorageClass', `the storage class ${walStorage.className} does not exist`);
  const walBytes = primaryWALBytes(observation);
  return walBytes > FULLEST * sizeRange(withWALAsVolume(observation, instance))[1]
    ? refuse('DataDoesNotFit', `the primary has ${describeBytes(walBytes)} of WAL, which would fill it`)
    : undefined;
}

export function isWALVolumeDue(observation: Observation, instance: Instance): boolean {
  const { volume, walVolume, fenced } = instance;
  if (!observation.cluster.spec.walStorage || !volume || volume.terminating || walVolume || fenced) return false;
  // In a restore or an upgrade all are down, and the old WAL volumes show that the image knows of them.
  if (mayRunFirstImage(observation) && !observation.children.some(({ metadata }) => metadata.labels?.[labels.walOf]))
    return false;
  return !needsWALVolume(instance) && !walVolumeRefusal(observation, instance);
}

export function primaryWALBytes(observation: Observation): number {
  const { member, probe } = leaderOf(observation)?.pod ?? {};
  return member?.serverReport?.walBytes ?? probe?.walBytes ?? 0;
}
