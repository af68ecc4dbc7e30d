import { canonical } from '../api/digest.ts';
import { parameterObjections } from '../api/parameters.ts';
import { amountOf } from '../api/quantity.ts';
import { hbaLines } from '../builders/hba.ts';
import { clusterParameters } from '../builders/parameters.ts';
import { postgresqlConf } from '../builders/postgresql-conf.ts';
import { type Actor, done, Refusal, storeReference } from './actor.ts';

/** Has PostgreSQL try the user's parameters and hba lines, and only then makes them the ones that Patroni gets. */
export const acceptSettings: Actor<'AcceptSettings'> = async ({ settings, trialOn }, { observation, kube, run }) => {
  const { spec } = observation.cluster;
  const [objection] = parameterObjections(spec.parameters);
  if (objection) throw new Refusal('SettingsRejected', objection);
  if (trialOn) {
    const lines = hbaLines(settings);
    const conf = postgresqlConf(clusterParameters(spec, settings, amountOf(spec.storage.size)));
    const files = { conf, hba: `${lines.join('\n')}\n` };
    const objections = (await run(trialOn, ['howdah-check-settings'], JSON.stringify(files))).trim();
    const inSpecTerms = objections
      .replace(
        /line (\d+) of configuration file "pg_hba.conf"/g,
        (_, line) => `spec.hba[${line - 1 - lines.length + settings.hba.length}]`,
      )
      .replace(/ in file "postgresql.conf" line \d+/g, '');
    if (objections) throw new Refusal('SettingsRejected', `PostgreSQL rejects the parameters or hba: ${inSpecTerms}`);
  }
  await kube.patch(storeReference(observation, 'config'), { data: { accepted: canonical(settings) } });
  return done;
};
