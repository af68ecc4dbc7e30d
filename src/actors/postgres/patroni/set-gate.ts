import { annotations } from '../../../api/common/names.ts';
import { names } from '../../../api/postgres/names.ts';
import { heldAtGate } from '../../../observe/postgres/fence.ts';
import type { Gate } from '../../../observe/postgres/observation.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { storeReference } from './store-reference.ts';

export type SetGate = Command<'SetGate', { gate: Gate }>;

/** Whatever the gate is set for, it goes on holding the fenced instances. */
export const SetGate: Actor<SetGate> = {
  type: 'SetGate',
  run: async ({ gate }, { observation, kube }) => {
    const held = heldAtGate(observation).map(names.pod);
    const fenced = held.length > 0 ? held : undefined;
    const value = JSON.stringify({ ...gate, first: gate.first && names.pod(gate.first), fenced });
    await kube.patch(storeReference(observation, 'config'), {
      metadata: { annotations: { [annotations.gate]: value } },
    });
    return done;
  },
};
