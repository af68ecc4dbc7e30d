import { SECOND } from '../../../lib/time.ts';
import { askPatroni } from '../../../postgres/patroni.ts';
import { type Actor, retry } from '../../common/actor.ts';

/** Patroni only notes the request, and acts on it in its next loop. */
export const reloadSettings: Actor<'ReloadSettings'> = async ({ instance }, { run }) => {
  const { text } = await askPatroni(run, instance, 'reload', {});
  return retry(`Patroni says: ${text}`, 10 * SECOND);
};
