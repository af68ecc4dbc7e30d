import { annotations } from '../../../api/common/names.ts';
import { names } from '../../../api/postgres/names.ts';
import type { Gate } from '../../../observe/postgres/observation.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { storeReference } from './store-reference.ts';

export type SetGate = Command<'SetGate', { gate: Gate }>;

export const SetGate: Actor<SetGate> = {
  type: 'SetGate',
  run: async ({ gate }, { observation, kube }) => {
    const value = JSON.stringify({ ...gate, first: gate.first && names.pod(gate.first) });
    await kube.patch(storeReference(observation, 'config'), {
      metadata: { annotations: { [annotations.gate]: value } },
    });
    return done;
  },
};
