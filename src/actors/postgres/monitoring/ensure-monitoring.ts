import { failingQueries } from '../../../api/postgres/contract/commands.ts';
import { MONITOR_ROLE } from '../../../api/postgres/names.ts';
import { metricsEndpoints, monitoringOf, serviceMonitor } from '../../../builders/postgres/monitoring.ts';
import { runSQL } from '../../../postgres/sql.ts';
import { type Command, done } from '../../common/actor.ts';
import { ensureOptional } from '../../common/optional-kinds.ts';
import { ensureServiceMonitor, removeServiceMonitor } from '../../common/service-monitor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor } from '../actor.ts';

const ROLE = `
  SELECT to_regrole('${MONITOR_ROLE}') IS NULL AS lacks_role, NOT pg_is_in_recovery() AND NOT EXISTS (
    SELECT FROM pg_roles WHERE rolname = '${MONITOR_ROLE}' AND rolcanlogin AND NOT rolsuper
      AND pg_has_role(oid, 'pg_monitor', 'USAGE') AND has_database_privilege(oid, 'postgres', 'CONNECT')) AS is_due \\gset
  \\if :is_due
    BEGIN;
    \\if :lacks_role
      CREATE ROLE ${MONITOR_ROLE};
    \\endif
    ALTER ROLE ${MONITOR_ROLE} LOGIN NOSUPERUSER INHERIT;
    REVOKE pg_monitor FROM ${MONITOR_ROLE};
    GRANT pg_monitor TO ${MONITOR_ROLE};
    GRANT CONNECT ON DATABASE postgres TO ${MONITOR_ROLE};
    COMMIT;
  \\endif
  SELECT to_regrole('${MONITOR_ROLE}') IS NOT NULL;`;

const NO_ROLE = `a standby cluster has its source's roles: CREATE ROLE ${MONITOR_ROLE} LOGIN IN ROLE pg_monitor there`;

/** Without `leader`, PostgreSQL is known to be as it should, and only Kubernetes is asked. */
export type EnsureMonitoring = Command<'EnsureMonitoring', { leader?: string; version?: string }>;

/** The role that metrics are read as, the ServiceMonitor, and a trial of the user's queries. */
export const EnsureMonitoring: Actor<EnsureMonitoring> = {
  type: 'EnsureMonitoring',
  run: async ({ leader, version }, tools) => {
    const { observation, run } = tools;
    const { cluster } = observation;
    const monitoring = monitoringOf(cluster);
    if (!monitoring) {
      await removeServiceMonitor(tools);
      await updateStatus({ monitoring: undefined }, tools);
      return done;
    }
    const endpoints = metricsEndpoints(cluster);
    if (endpoints) await ensureOptional(endpoints, tools);
    const problem = !leader || (await runSQL(run, leader, ROLE)).trim() === 't' ? undefined : NO_ROLE;
    const monitor = await ensureServiceMonitor(serviceMonitor(cluster, monitoring), tools);
    const { queries } = monitoring;
    const tried =
      leader && queries.length > 0 ? await run(leader, ['howdah-metrics', '--try'], JSON.stringify(queries)) : '[]';
    const failing = failingQueries.parse(JSON.parse(tried));
    await updateStatus({ monitoring: { version, problem, ...monitor, failingQueries: failing } }, tools);
    return done;
  },
};
