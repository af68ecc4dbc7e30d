import { referenceTo } from '../../api/common/objects.ts';
import { canonical } from '../../lib/digest.ts';
import { type Command, type CommonActor, type CommonTools, done } from './actor.ts';

/** For an actor that records what it found, which is mostly what it found before. */
export async function updateStatus<Tools extends CommonTools>(
  changes: Tools['observation']['cluster']['status'],
  { observation, kube }: Tools,
): Promise<void> {
  const { status } = observation.cluster;
  if (canonical({ ...status, ...changes }) !== canonical(status))
    await kube.patchStatus(referenceTo(observation.resource), changes);
}

export type WriteStatus = Command<'WriteStatus', { changes: object }>;

export const WriteStatus: CommonActor<WriteStatus> = {
  type: 'WriteStatus',
  run: async ({ changes }, { observation, kube }) => {
    await kube.patchStatus(referenceTo(observation.resource), changes);
    return done;
  },
};
