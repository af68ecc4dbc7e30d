import { labels } from '../../../api/common/names.ts';
import { names } from '../../../api/postgres/names.ts';
import { type Actor, done, retry, storeReference } from '../../common/actor.ts';

/** Takes a former primary out of the Services. The cache may be behind, so the lock is read once more. */
export const unlabelPrimary: Actor<'UnlabelPrimary'> = async ({ instance, target }, { observation, kube }) => {
  const leader = (await kube.get(storeReference(observation, 'leader')))?.metadata.annotations?.leader;
  if (!leader || leader === names.pod(instance)) return retry(`${instance} may still be the primary`);
  await kube.patch(target, { metadata: { labels: { [labels.role]: null } } });
  return done;
};
