import { canonical } from '../../../lib/digest.ts';
import { type Actor, done, storeReference } from '../../common/actor.ts';

export const configurePatroni: Actor<'ConfigurePatroni'> = async ({ config }, { observation, kube }) => {
  await kube.patch(storeReference(observation, 'config'), { metadata: { annotations: { config: canonical(config) } } });
  return done;
};
