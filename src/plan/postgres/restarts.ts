import { z } from 'zod';
import { memoryDefaults } from '../../builders/postgres/configuration/parameters.ts';
import type { Parameters } from '../../builders/postgres/configuration/postgresql-conf.ts';
import { podIntent } from '../../builders/postgres/pods/pod-intent.ts';
import type { Executor } from '../../lib/executor.ts';
import type { Instance, Member, Observation } from '../../observe/postgres/observation.ts';
import { runSQL } from '../../postgres/sql.ts';

const restartOnly = z.record(
  z.string(),
  z.object({ setting: z.string(), unit: z.string().nullable(), boot: z.string().nullable() }),
);

/** The parameters that only a restart changes, as one server has them. */
export type RestartOnly = z.output<typeof restartOnly>;

export async function readRestartOnly(run: Executor, instance: string): Promise<RestartOnly> {
  const sql = `SELECT json_object_agg(lower(name), json_build_object('setting', setting, 'unit', unit, 'boot', boot_val))
    FROM pg_settings WHERE context = 'postmaster'`;
  return restartOnly.parse(JSON.parse(await runSQL(run, instance, sql)));
}

const UNITS: Record<string, number> = {
  B: 1,
  kB: 2 ** 10,
  MB: 2 ** 20,
  GB: 2 ** 30,
  TB: 2 ** 40,
  ms: 1,
  s: 1000,
  min: 60_000,
  h: 3_600_000,
};
const BOOLEANS: Record<string, string> = { true: 'on', yes: 'on', false: 'off', no: 'off' };

/** As `pg_settings` would show it: `128MB` of shared buffers is `16384`. */
export function normalised(value: string, unit: string | null): string {
  const amount = (text: string): number => {
    const [, count, suffix = ''] = /^([\d.]*) *([a-zA-Z]+)$/.exec(text) ?? [];
    return Number(count || 1) * (UNITS[suffix] ?? Number.NaN);
  };
  const inUnits = Math.round(amount(value) / amount(unit ?? ''));
  return Number.isNaN(inUnits) ? (BOOLEANS[value.toLowerCase()] ?? value) : String(inUnits);
}

/** What the instance will say that it must restart for, once it has loaded these changed parameters. */
export function pendingRestart(
  observation: Observation,
  instance: Instance,
  changed: Partial<Parameters>,
  server: RestartOnly,
): Member['pendingRestart'] {
  const defaults = memoryDefaults(podIntent(observation.cluster, instance.group).resources);
  const pending = { ...instance.pod?.member?.pendingRestart };
  for (const [name, value] of Object.entries(changed)) {
    const found = server[name];
    if (!found) continue;
    const to = normalised(value ?? defaults[name] ?? found.boot ?? '', found.unit);
    if (to === found.setting) delete pending[name];
    else pending[name] = { from: found.setting, to };
  }
  return pending;
}
