import type { ClusterSpec } from '../api/postgres/cluster-spec.ts';
import type { SettingsToCheck } from '../api/postgres/contract/commands.ts';
import {
  MAX_SETTINGS_BYTES,
  MAX_SETTINGS_BYTES_OF_FIRST_IMAGE,
  parameterRefusals,
} from '../api/postgres/parameters.ts';
import { hbaLines } from '../builders/postgres/configuration/hba.ts';
import { clusterParameters, connectionDefaults, userSettings } from '../builders/postgres/configuration/parameters.ts';
import { postgresqlConf } from '../builders/postgres/configuration/postgresql-conf.ts';
import type { Executor } from '../lib/executor.ts';
import { amountOf } from '../lib/quantity.ts';
import type { UserSettings } from '../observe/postgres/observation.ts';
import { isFirstImage } from './first-image.ts';

const HBA_LINE = /line (\d+) of configuration file "pg_hba.conf"/g;
const MAY_HOLD_A_PASSWORD = /passw|secret|url|:\/\//i;

function sizeRefusal(bytes: number, most: number, remedy = ''): string | undefined {
  return bytes > most
    ? `spec.parameters and spec.hba take ${Math.ceil(bytes / 1024)} KiB together, and may take ${most / 1024}${remedy}`
    : undefined;
}

/** PostgreSQL quotes whichever piece of a line it stumbles over, after a colon or in quotes. Its own words come first. */
function withoutQuotations(said: string, hba: string[]): string {
  const places = [...said.matchAll(HBA_LINE)];
  // Of an LDAP URL that it cannot parse, it names no line.
  const suspects = places.length > 0 ? places.map(([, line]) => hba[Number(line) - 1] ?? '') : hba;
  if (!said.includes('pg_hba.conf') || !suspects.some((line) => MAY_HOLD_A_PASSWORD.test(line))) return said;
  const ownWords = /^[\w =,]*/.exec(said)?.[0].trim();
  return [`${ownWords} (the rest may quote a password)`, ...places.map(([place]) => place)].join('; ');
}

const LACKING = 'for name; do [ -e "/usr/lib/postgresql/$PG_MAJOR/lib/$name.so" ] || echo "$name"; done';

/** The spec's settings, with no library preloaded that the image of this instance lacks. */
export async function settingsForImage(
  run: Executor,
  spec: ClusterSpec,
  { instance, image = '', before }: { instance?: string; image?: string; before?: UserSettings },
): Promise<UserSettings> {
  const anew = { parameters: {}, hba: [], ...before, lacking: undefined };
  const { preloaded } = userSettings(spec, anew);
  const said = preloaded && instance ? await run(instance, ['sh', '-c', LACKING, 'sh', ...preloaded]) : '';
  return userSettings(spec, { ...anew, lacking: { image, libraries: said.split('\n').filter(Boolean) } });
}

/** Why the spec's parameters or hba lines cannot be used. A scratch server in the instance tries them. */
export async function settingsRefusalOf(
  run: Executor,
  spec: ClusterSpec,
  instance?: string,
): Promise<string | undefined> {
  const [refusal] = parameterRefusals(spec.parameters);
  if (refusal) return `spec.parameters.${refusal.name}: ${refusal.message}`;
  const settings = await settingsForImage(run, spec, { instance });
  const bytes = Buffer.byteLength(JSON.stringify(settings));
  if (!instance || bytes > MAX_SETTINGS_BYTES) return sizeRefusal(bytes, MAX_SETTINGS_BYTES);
  if (bytes > MAX_SETTINGS_BYTES_OF_FIRST_IMAGE && !spec.hosts && (await isFirstImage(run, instance)))
    return sizeRefusal(bytes, MAX_SETTINGS_BYTES_OF_FIRST_IMAGE, ' with this image. Move to a newer one first');
  const lines = hbaLines(settings);
  const parameters = clusterParameters(spec, settings, amountOf(spec.storage.size));
  const conf = postgresqlConf({ ...connectionDefaults(spec), ...parameters });
  const files: SettingsToCheck = { conf, hba: `${lines.join('\n')}\n` };
  const said = (await run(instance, ['howdah-check-settings'], JSON.stringify(files))).trim();
  const inSpecTerms = withoutQuotations(said, lines)
    .replace(HBA_LINE, (_, line) => `spec.hba[${line - 1 - lines.length + settings.hba.length}]`)
    .replace(/ in file "postgresql.conf" line \d+/g, '');
  return inSpecTerms ? `PostgreSQL rejects the parameters or hba: ${inSpecTerms}` : undefined;
}
