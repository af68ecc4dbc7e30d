import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { CheckImage } from '../../../actors/postgres/upgrading/check-image.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { declaredOf, imageOf, onVersion } from '../../../api/postgres/versions.ts';
import { digest } from '../../../lib/digest.ts';
import { SECOND } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { templateRefusal } from '../admission/admission.ts';
import { leaderOf } from '../members/health.ts';
import { writeStatus } from '../status/write-status.ts';
import { ensureScratchPod, scratchFailure, scratchObjects, scratchPodOf } from '../tasks/scratch.ts';
import type { Context, Rule } from '../types.ts';

// An instance that got an image of another major version would not start, so a new image is first asked for its own.

const SMALL = { cpu: '100m', memory: '128Mi' };
const PROBLEM_AFTER_MS = 5 * SECOND;

/** One that the spec asks for, and that instances do not get yet. */
export function nextImage({ cluster }: Pick<Observation, 'cluster'>): string | undefined {
  const [{ spec, status }, declared] = [cluster, declaredOf(cluster)];
  const wanted = declared.image ?? status.image;
  const isNew = status.runningImage && wanted !== status.runningImage;
  return isNew && declared.version === spec.version && !isCuttingOver(status) ? wanted : undefined;
}

/** An instance that restarted meanwhile would have to restart again for the image. */
export function awaitImageCheck(observation: Observation): Decision | undefined {
  const image = nextImage(observation);
  const isAsked = image && observation.cluster.status.refusedImage?.image !== image;
  return isAsked ? { reason: `Waiting for ${image} to show its version` } : undefined;
}

/** From here on, an edit of `version` or `image` is a wish, and these say what is in force. */
export const noteVersion: Rule<WriteStatus> = (observation) => {
  const { cluster } = observation;
  if (!cluster.status.systemID || cluster.status.version) return undefined;
  const version = leaderOf(observation)?.pod?.version ?? cluster.spec.version;
  return writeStatus('Noting the version', { version, runningImage: imageOf(cluster) });
};

/** The edit is then made unchecked, and an instance shows what is wrong with it. */
function cannotBeAsked(context: Context): boolean {
  const { observation } = context;
  const { problem } = scratchPodOf(observation, 'image') ?? {};
  return (
    (!!problem && observation.now - problem.since > PROBLEM_AFTER_MS) ||
    !!observation.hosts?.reports.some(({ facts }) => facts?.pullProblem) ||
    !!(templateRefusal(observation) ?? scratchFailure(context, 'upkeep', 'image'))
  );
}

export const checkImage: Rule<CheckImage | EnsureResource | RemoveResource | WriteStatus> = (observation, context) => {
  const { cluster, resource } = observation;
  const [image, { refusedImage }] = [nextImage(observation), cluster.status];
  const isRefused = refusedImage?.image === image && refusedImage?.generation === resource.metadata.generation;
  if (refusedImage && !isRefused) return writeStatus('Forgetting the refused image', { refusedImage: undefined });
  if (!image || isRefused) return scratchObjects(observation, 'image').flatMap((pod) => remove(pod, 'it has answered'));
  const asked = onVersion(cluster, { version: cluster.spec.version, image });
  const small: Cluster = { ...asked, spec: { ...asked.spec, resources: { requests: SMALL, limits: SMALL } } };
  const missing = ensureScratchPod(observation, { purpose: 'image', of: digest(image) }, undefined, small);
  const isThisImage = !missing.some(({ command }) => command?.type === 'RemoveResource');
  if (missing.length > 0 && isThisImage && cannotBeAsked(context))
    return writeStatus(`Taking up the image ${image}`, { runningImage: image, poolerImage: undefined });
  if (missing.length > 0) return missing;
  const instance = names.scratch(cluster.name, 'image');
  return {
    reason: `Asking ${image} for its version`,
    command: { type: 'CheckImage', subject: image, instance, image },
  };
};
