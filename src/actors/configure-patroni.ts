import { canonical } from '../api/digest.ts';
import { type Actor, done, storeReference } from './actor.ts';

export const configurePatroni: Actor<'ConfigurePatroni'> = async ({ config }, { observation, kube }) => {
  await kube.patch(storeReference(observation, 'config'), { metadata: { annotations: { config: canonical(config) } } });
  return done;
};
