import type { Notice } from '../../actors/postgres/commands.ts';
import { type LiveObject, type Manifest, type Reference, referenceTo } from '../../api/common/objects.ts';
import type { ClusterStatus } from '../../api/postgres/cluster-status.ts';
import { isInForce } from '../../builders/common/drift.ts';
import { digest } from '../../lib/digest.ts';
import { childOf } from '../../observe/common/observation.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import type { Situation, Verdict } from '../cluster/chart-types.ts';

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

export function warn(reason: string, message: string): Notice[] {
  return [{ type: 'Warning', reason, message }];
}

export function writeStatus(reason: string, changes: ClusterStatus, notices: Notice[] = []): Verdict {
  return { reason, command: { type: 'WriteStatus', subject: digest(changes), changes, notices } };
}

/** The rule's repairs, without its waits, for a step that must not stop for them. */
export function commandsOf(rule: Rule): Rule {
  return (observation, situation) => [rule(observation, situation) ?? []].flat().filter(({ command }) => command);
}
