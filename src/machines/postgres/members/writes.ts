import type { KillHungPostmaster } from '../../../actors/postgres/members/kill-hung-postmaster.ts';
import type { StatusProblem } from '../../../api/common/cluster-status.ts';
import type { WriteCheck } from '../../../api/postgres/contract/write-check.ts';
import { MiB } from '../../../lib/quantity.ts';
import { MINUTE, SECOND } from '../../../lib/time.ts';
import type { Instance, InstancePod, Observation } from '../../../observe/postgres/observation.ts';
import { transientProblem } from '../../common/decisions.ts';
import { pollEvery } from '../../common/polling.ts';
import { isOnSharedDisk } from '../../common/volumes/size.ts';
import type { Rule } from '../types.ts';
import { primaryOf } from './health.ts';

// A pod finds out for itself whether a new connection could commit. For the first image, probes do that from outside.

const LEAST_FREE_BYTES = 16 * MiB;
const HUNG_AFTER_MS = 20 * SECOND;

function refusalByProbe({ probe }: InstancePod): WriteCheck['refusal'] {
  if (!probe) return undefined;
  if (probe.diskBytes - probe.usedBytes < LEAST_FREE_BYTES) return { cause: 'DiskFull' };
  // One probe may only have met a bad moment.
  return probe.at > (probe.silentSince ?? Infinity) ? { cause: 'NotAnswering' } : undefined;
}

export function describeFullDisk({ cluster }: Observation, instance: Instance, isWALVolume = false): string {
  if (isWALVolume) return `The WAL volume of ${instance.name} is full: raise walStorage.size`;
  const isShared = cluster.spec.hosts || isOnSharedDisk(instance);
  return `The disk of ${instance.name} is full: ${isShared ? 'it is shared with other files, so make room on it' : 'raise storage.size'}`;
}

/** Why the primary, though it runs and holds the lock, takes no writes. */
export function writeRefusal(observation: Observation): StatusProblem | undefined {
  const primary = primaryOf(observation);
  if (!primary?.pod) return undefined;
  const { name, pod } = primary;
  const { cause, said, onWALVolume } =
    (pod.member?.writeCheck ? pod.member.writeCheck.refusal : refusalByProbe(pod)) ?? {};
  const messages: Record<string, string> = {
    DiskFull: describeFullDisk(observation, primary, onWALVolume),
    DiskReadOnly: `The disk of ${name} has turned read-only: switch over, and rebuild ${name}`,
    NotAnswering: `PostgreSQL on ${name} opens no new connection. It is restarted if it hangs, but not if it is only slow`,
    TooManyConnections: `Applications use every connection of ${name}: close some, add a pooler, or raise max_connections`,
    NoStandby: `Commits on ${name} wait for a synchronous standby that is not connected`,
    Wraparound: `${name} has run out of transaction IDs: end old transactions, drop unused slots, and run VACUUM in every database`,
  };
  return cause
    ? { cause, message: messages[cause] ?? `PostgreSQL on ${name} refuses new connections: ${said ?? cause}` }
    : undefined;
}

/** A session may turn this off, as Howdah's do, so it is no refusal. Of the first image, only the spec tells. */
export function describeReadOnlyDefault(observation: Observation): string | undefined {
  const check = primaryOf(observation)?.pod?.member?.writeCheck;
  const isInSpec = /^(on|t|y|1)/i.test(`${observation.cluster.spec.parameters.default_transaction_read_only}`);
  const where = check ? check.readOnlyByDefault?.join(', ') : isInSpec && 'every database';
  return where ? `Sessions in ${where} cannot write unless they turn default_transaction_read_only off` : undefined;
}

export const refusedWrites: Rule = (observation) => {
  const refusal = writeRefusal(observation);
  return refusal && transientProblem(refusal.cause, refusal.message);
};

export const killHungPostmasters: Rule<KillHungPostmaster> = (observation) =>
  observation.instances.flatMap(({ name, pod }) => {
    const { at = 0, silentSince = at } = pod?.probe ?? {};
    if (!pod?.reachable || pod.member?.writeCheck || at - silentSince < HUNG_AFTER_MS) return [];
    const command = { type: 'KillHungPostmaster', instance: name } as const;
    const poll = { key: `hang ${name}`, version: `${silentSince}` };
    return pollEvery(observation, poll, MINUTE, command, `Finding out whether PostgreSQL hangs on ${name}`);
  });
