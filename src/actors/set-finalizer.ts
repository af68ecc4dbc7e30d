import { FINALIZER } from '../api/names.ts';
import { exactReferenceTo } from '../api/objects.ts';
import { type Actor, done } from './actor.ts';

export const setFinalizer: Actor<'SetFinalizer'> = async ({ present }, { observation: { resource }, kube }) => {
  const others = (resource.metadata.finalizers ?? []).filter((finalizer) => finalizer !== FINALIZER);
  await kube.patch(exactReferenceTo(resource), { metadata: { finalizers: present ? [...others, FINALIZER] : others } });
  return done;
};
