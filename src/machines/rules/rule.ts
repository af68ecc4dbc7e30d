import type { Notice } from '../../api/commands.ts';
import { type LiveObject, type Manifest, type Reference, referenceTo } from '../../api/objects.ts';
import { childOf, type Observation } from '../../api/observation.ts';
import type { Situation, Verdict } from '../chart-types.ts';
import { isInForce } from './drift.ts';

/** Pure. It says nothing when it has nothing to do or to wait for. */
export type Rule = (observation: Observation, situation: Situation) => Verdict | Verdict[] | undefined;

export function stalled(cause: string, reason: string): Verdict {
  return { reason, problem: { cause, stalled: true } };
}

/** Wrong, but it may mend by itself. */
export function troubled(cause: string, reason: string): Verdict {
  return { reason, problem: { cause, stalled: false } };
}

export function announce(reason: string, message: string): Notice[] {
  return [{ type: 'Normal', reason, message }];
}

/** Applies the manifest, unless it is in force already. */
export function ensure(
  observation: Observation,
  manifest: Manifest,
  type: 'EnsureResource' | 'EnsureService' = 'EnsureResource',
): Verdict[] {
  const subject = `${manifest.kind} ${manifest.metadata.name}`;
  const live = childOf(observation, manifest.kind, manifest.metadata.name);
  if (live && !live.metadata.deletionTimestamp && isInForce(manifest, live)) return [];
  return [{ reason: `${live ? 'Updating' : 'Creating'} ${subject}`, command: { type, subject, manifest } }];
}

export function remove(object: LiveObject, why: string, target: Reference = referenceTo(object)): Verdict[] {
  if (object.metadata.deletionTimestamp) return [];
  const subject = `${object.kind} ${object.metadata.name}`;
  return [{ reason: `Removing ${subject}: ${why}`, command: { type: 'RemoveResource', subject, target } }];
}
