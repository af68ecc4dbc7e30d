import { addressOf, exactReferenceTo, type Live, type Manifest, referenceTo } from '../../api/common/objects.ts';
import { type Command, type CommonActor, done } from './actor.ts';
import { readOwn } from './read-own.ts';

export type EnsureService = Command<'EnsureService', { manifest: Manifest }>;

export const EnsureService: CommonActor<EnsureService> = {
  type: 'EnsureService',
  run: async ({ manifest }, tools) => {
    const { kube } = tools;
    const live = await readOwn({ ...addressOf(manifest), kind: 'Service' }, tools);
    const { ports = [], clusterIP } = (manifest as Live<'Service'>).spec ?? {};
    if (live && (live.spec?.clusterIP === 'None') !== (clusterIP === 'None')) {
      // Whether a Service is headless cannot be edited. Its successor is tried first, so that a bad one costs nothing.
      await kube.rehearse({
        ...manifest,
        metadata: { ...manifest.metadata, name: `${manifest.metadata.name.slice(0, 57)}-trial` },
      });
      await kube.remove(referenceTo(live));
      await kube.apply(manifest);
      return done;
    }
    // Ports merge by number, so an edited one would stay beside ours, under the same name, and the apply be refused.
    const hasStrayPort = live?.spec?.ports?.some(({ port }) => !ports.some((wanted) => wanted.port === port));
    if (live && hasStrayPort) {
      await kube.patch(exactReferenceTo(live), {
        spec: { ports: ports.map((port) => ({ ...port, nodePort: undefined })) },
      });
    }
    await kube.apply(manifest, live && referenceTo(live));
    return done;
  },
};
