import type { Command } from '../../actors/common/actor.ts';
import type { EnsureResource } from '../../actors/common/ensure-resource.ts';
import type { EnsureService } from '../../actors/common/ensure-service.ts';
import type { RemoveResource } from '../../actors/common/remove-resource.ts';
import { labels } from '../../api/common/names.ts';
import { type LiveObject, type Manifest, type Reference, referenceTo } from '../../api/common/objects.ts';
import { isInForce } from '../../builders/common/drift.ts';
import { childOf, type CommonObservation } from '../../observe/common/observation.ts';
import type { Decision } from '../cluster/types.ts';

function ensureBy<Type extends string>(
  type: Type,
  observation: CommonObservation,
  manifest: Manifest,
): Decision<Command<Type, { manifest: Manifest }>>[] {
  const subject = `${manifest.kind} ${manifest.metadata.name}`;
  const live = childOf(observation, manifest.kind, manifest.metadata.name);
  if (live && !live.metadata.deletionTimestamp && isInForce(manifest, live)) return [];
  return [{ reason: `${live ? 'Updating' : 'Creating'} ${subject}`, command: { type, subject, manifest } }];
}

/** Applies the manifest, unless it is in force already. */
export function ensure(observation: CommonObservation, manifest: Manifest): Decision<EnsureResource>[] {
  return ensureBy('EnsureResource', observation, manifest);
}

export function ensureService(observation: CommonObservation, manifest: Manifest): Decision<EnsureService>[] {
  return ensureBy('EnsureService', observation, manifest);
}

export function remove(
  object: LiveObject,
  why: string,
  target: Reference = referenceTo(object),
): Decision<RemoveResource>[] {
  if (object.metadata.deletionTimestamp) return [];
  const subject = `${object.kind} ${object.metadata.name}`;
  return [{ reason: `Removing ${subject}: ${why}`, command: { type: 'RemoveResource', subject, target } }];
}

/** Removes our objects of a kind that the spec no longer asks for. */
export function prune(
  observation: CommonObservation,
  kind: Manifest['kind'],
  wanted: Manifest[],
): Decision<RemoveResource>[] {
  return observation.children
    .filter((child) => child.kind === kind && child.metadata.labels?.[labels.clusterUID] === observation.cluster.uid)
    .filter((child) => !wanted.some(({ metadata }) => metadata.name === child.metadata.name))
    .flatMap((child) => remove(child, 'the spec no longer asks for it'));
}
