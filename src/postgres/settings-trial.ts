import type { ClusterSpec } from '../api/postgres/cluster-spec.ts';
import type { SettingsToCheck } from '../api/postgres/contract/commands.ts';
import { parameterRefusals } from '../api/postgres/parameters.ts';
import { hbaLines } from '../builders/postgres/configuration/hba.ts';
import { clusterParameters, userSettings } from '../builders/postgres/configuration/parameters.ts';
import { postgresqlConf } from '../builders/postgres/configuration/postgresql-conf.ts';
import type { Executor } from '../lib/executor.ts';
import { amountOf } from '../lib/quantity.ts';

/** Why the spec's parameters or hba lines cannot be used. A scratch server in the instance tries them. */
export async function settingsRefusalOf(
  run: Executor,
  spec: ClusterSpec,
  instance?: string,
): Promise<string | undefined> {
  const [refusal] = parameterRefusals(spec.parameters);
  if (refusal) return `spec.parameters.${refusal.name}: ${refusal.message}`;
  if (!instance) return undefined;
  const settings = userSettings(spec);
  const lines = hbaLines(settings);
  const conf = postgresqlConf(clusterParameters(spec, settings, amountOf(spec.storage.size)));
  const files: SettingsToCheck = { conf, hba: `${lines.join('\n')}\n` };
  const said = await run(instance, ['howdah-check-settings'], JSON.stringify(files));
  const inSpecTerms = said
    .trim()
    .replace(
      /line (\d+) of configuration file "pg_hba.conf"/g,
      (_, line) => `spec.hba[${line - 1 - lines.length + settings.hba.length}]`,
    )
    .replace(/ in file "postgresql.conf" line \d+/g, '');
  return inSpecTerms ? `PostgreSQL rejects the parameters or hba: ${inSpecTerms}` : undefined;
}
