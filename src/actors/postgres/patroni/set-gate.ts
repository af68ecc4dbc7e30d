import { annotations } from '../../../api/common/names.ts';
import { names } from '../../../api/postgres/names.ts';
import { type Actor, done, storeReference } from '../../common/actor.ts';

export const setGate: Actor<'SetGate'> = async ({ gate }, { observation, kube }) => {
  const value = JSON.stringify({ ...gate, first: gate.first && names.pod(gate.first) });
  await kube.patch(storeReference(observation, 'config'), { metadata: { annotations: { [annotations.gate]: value } } });
  return done;
};
