import { canonical } from '../../../lib/digest.ts';
import { objectionToSettings } from '../../../postgres/settings-trial.ts';
import { type Actor, done, Refusal, storeReference } from '../../common/actor.ts';

/** Has PostgreSQL try the user's parameters and hba lines, and only then makes them the ones that Patroni gets. */
export const acceptSettings: Actor<'AcceptSettings'> = async ({ settings, trialOn }, { observation, kube, run }) => {
  const objection = await objectionToSettings(run, observation.cluster.spec, trialOn);
  if (objection) throw new Refusal('SettingsRejected', objection);
  await kube.patch(storeReference(observation, 'config'), { data: { accepted: canonical(settings) } });
  return done;
};
