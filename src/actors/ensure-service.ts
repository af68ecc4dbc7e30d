import { addressOf, exactReferenceTo, type Live, referenceTo } from '../api/objects.ts';
import { type Actor, done } from './actor.ts';
import { readOwn } from './read-own.ts';

export const ensureService: Actor<'EnsureService'> = async ({ manifest }, tools) => {
  const { kube } = tools;
  const live = await readOwn({ ...addressOf(manifest), kind: 'Service' }, tools);
  const { ports = [], type } = (manifest as Live<'Service'>).spec ?? {};
  // Ports merge by number, so an edited one would stay beside ours, under the same name, and the apply be refused.
  const hasStrayPort = live?.spec?.ports?.some(({ port }) => !ports.some((wanted) => wanted.port === port));
  if (live && hasStrayPort) await kube.patch(exactReferenceTo(live), { spec: { type, ports } });
  await kube.apply(manifest, live && referenceTo(live));
  return done;
};
