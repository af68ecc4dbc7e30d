import { canonical } from '../../../lib/digest.ts';
import type { UserSettings } from '../../../observe/postgres/observation.ts';
import { settingsRefusalOf } from '../../../postgres/settings-trial.ts';
import { type Command, done, Refusal } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { storeReference } from './store-reference.ts';

export type AcceptSettings = Command<'AcceptSettings', { settings: UserSettings; trialOn?: string }>;

/** Has PostgreSQL try the user's parameters and hba lines, and only then makes them the ones that Patroni gets. */
export const AcceptSettings: Actor<AcceptSettings> = {
  type: 'AcceptSettings',
  run: async ({ settings, trialOn }, { observation, kube, run }) => {
    const refusal = await settingsRefusalOf(run, observation.cluster.spec, trialOn);
    if (refusal) throw new Refusal('SettingsRejected', refusal);
    await kube.patch(storeReference(observation, 'config'), { data: { accepted: canonical(settings) } });
    return done;
  },
};
