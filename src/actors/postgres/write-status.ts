import { referenceTo } from '../../api/common/objects.ts';
import type { ClusterStatus } from '../../api/postgres/cluster-status.ts';
import { canonical } from '../../lib/digest.ts';
import { type Command, done } from '../common/actor.ts';
import type { Actor, Tools } from './actor.ts';

/** For an actor that records what it found, which is mostly what it found before. */
export async function updateStatus(changes: ClusterStatus, { observation, kube }: Tools): Promise<void> {
  const { status } = observation.cluster;
  if (canonical({ ...status, ...changes }) !== canonical(status))
    await kube.patchStatus(referenceTo(observation.resource), changes);
}

export type WriteStatus = Command<'WriteStatus', { changes: ClusterStatus }>;

export const WriteStatus: Actor<WriteStatus> = {
  type: 'WriteStatus',
  run: async ({ changes }, { observation, kube }) => {
    await kube.patchStatus(referenceTo(observation.resource), changes);
    return done;
  },
};
