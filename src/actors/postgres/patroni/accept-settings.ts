import { declaredOf } from '../../../api/postgres/versions.ts';
import { canonical } from '../../../lib/digest.ts';
import { SECOND } from '../../../lib/time.ts';
import { settingsForImage, settingsRefusalOf } from '../../../postgres/settings-trial.ts';
import { type Command, done, Refusal, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { storeReference } from './store-reference.ts';

export type AcceptSettings = Command<'AcceptSettings', { trialOn?: string; image: string }>;

/** Has PostgreSQL try the user's parameters and hba lines, and only then makes them the ones that Patroni gets. */
export const AcceptSettings: Actor<AcceptSettings> = {
  type: 'AcceptSettings',
  run: async ({ trialOn, image }, { observation, kube, run }) => {
    const { cluster, store } = observation;
    const refusal = await settingsRefusalOf(run, cluster.spec, trialOn);
    if (refusal && cluster.status.upgrade && declaredOf(cluster).version > cluster.spec.version)
      return retry(`they wait for the upgrade. ${refusal}`, 30 * SECOND);
    if (refusal) throw new Refusal('SettingsRejected', refusal);
    const settings = await settingsForImage(run, cluster.spec, { instance: trialOn, image, before: store.accepted });
    await kube.patch(storeReference(observation, 'config'), { data: { accepted: canonical(settings) } });
    return done;
  },
};
