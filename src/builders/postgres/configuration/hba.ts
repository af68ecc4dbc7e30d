import { MONITOR_ROLE, POOLER_ROLE, REPLICATION_ROLE } from '../../../api/postgres/names.ts';
import type { UserSettings } from '../../../observe/postgres/observation.ts';

export const identLines = [REPLICATION_ROLE, MONITOR_ROLE].map((role) => `local postgres ${role}`);

/** Howdah's own lines come first, so that no line of the user's can lock out Patroni or replication. */
export function hbaLines({ hba }: UserSettings): string[] {
  return [
    'local all postgres peer',
    `local replication ${REPLICATION_ROLE} peer map=local`,
    `hostssl replication,postgres ${REPLICATION_ROLE} all cert`,
    `host replication,all ${REPLICATION_ROLE} all reject`,
    `hostssl postgres ${POOLER_ROLE} all cert`,
    `host all ${POOLER_ROLE} all reject`,
    `local all ${MONITOR_ROLE} peer map=local`,
    `host all ${MONITOR_ROLE} all reject`,
    ...(hba.length > 0 ? hba : ['hostssl all all all scram-sha-256']),
  ];
}
