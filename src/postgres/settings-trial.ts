import type { ClusterSpec } from '../api/cluster-spec.ts';
import type { SettingsToCheck } from '../api/contract/commands.ts';
import type { Executor } from '../api/executor.ts';
import { parameterObjections } from '../api/parameters.ts';
import { amountOf } from '../api/quantity.ts';
import { hbaLines } from '../builders/hba.ts';
import { clusterParameters, userSettings } from '../builders/parameters.ts';
import { postgresqlConf } from '../builders/postgresql-conf.ts';

/** Why the spec's parameters or hba lines cannot be used. A scratch server in the instance tries them. */
export async function objectionToSettings(
  run: Executor,
  spec: ClusterSpec,
  instance?: string,
): Promise<string | undefined> {
  const [objection] = parameterObjections(spec.parameters);
  if (objection) return `spec.parameters.${objection.name}: ${objection.message}`;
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
