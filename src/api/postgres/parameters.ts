import { z } from 'zod';
import { boundedMap, type CelRule, inCRD, ONE_LINE, SCALAR } from '../common/fields.ts';

const ownedBecause: Record<string, string[]> = {
  'it lays out the container': [
    'cluster_name',
    'config_file',
    'data_directory',
    'external_pid_file',
    'hba_file',
    'ident_file',
    'include',
    'include_dir',
    'include_if_exists',
    'listen_addresses',
    'unix_socket_directories',
    'unix_socket_group',
    'unix_socket_permissions',
  ],
  'use spec.port': ['port'],
  'use spec.replication': ['synchronous_standby_names', 'synchronized_standby_slots', 'sync_replication_slots'],
  'it manages TLS and passwords': ['ssl', 'ssl_ca_file', 'ssl_cert_file', 'ssl_key_file', 'password_encryption'],
  'failover depends on it': [
    'fsync',
    'full_page_writes',
    'hot_standby',
    'primary_conninfo',
    'primary_slot_name',
    'wal_level',
    'wal_log_hints',
  ],
  'it manages archiving and recovery': [
    'archive_cleanup_command',
    'archive_command',
    'archive_library',
    'archive_mode',
    'recovery_end_command',
    'recovery_min_apply_delay',
    'recovery_target',
    'recovery_target_action',
    'recovery_target_inclusive',
    'recovery_target_lsn',
    'recovery_target_name',
    'recovery_target_time',
    'recovery_target_timeline',
    'recovery_target_xid',
    'restore_command',
  ],
  'the log goes to standard output, and with spec.logTables to a table too': [
    'log_destination',
    'log_directory',
    'log_file_mode',
    'log_filename',
    'log_rotation_age',
    'log_rotation_size',
    'log_truncate_on_rotation',
    'logging_collector',
  ],
};

export const ownedParameters = new Map(
  Object.entries(ownedBecause).flatMap(([why, owned]) => owned.map((name) => [name, `Howdah owns ${name}: ${why}`])),
);

/** On `spec`, through `dyn`: CEL does not see a map whose values are of several types. */
export const ownedParameterRules: CelRule[] = [...ownedParameters].map(([name, message]) => ({
  rule: `!has(dyn(self).parameters) || !has(dyn(self).parameters.${name})`,
  fieldPath: '.parameters',
  message,
}));

/** Below these, Patroni would use its own default and say nothing. */
const minimums = new Map([
  ['max_connections', 25],
  ['max_locks_per_transaction', 32],
  ['max_replication_slots', 4],
  ['max_wal_senders', 3],
  ['max_worker_processes', 2],
]);

/** A standby must hold these at least as high as its primary. */
export const STANDBY_FLOORS = [
  'max_connections',
  'max_locks_per_transaction',
  'max_prepared_transactions',
  'max_wal_senders',
  'max_worker_processes',
];

const MAX_PARAMETERS = 200;
const MAX_VALUE = 1024;
/** `parameters` and `hba` as JSON. A ConfigMap of 1 MiB holds them twice. */
export const MAX_SETTINGS_BYTES = 480 * 1024;
/** Its Patroni reads them from an annotation only. */
export const MAX_SETTINGS_BYTES_OF_FIRST_IMAGE = 240 * 1024;

function refusal(name: string, value: unknown, all: string[]): string | undefined {
  if (!/^[a-z_][a-z0-9_]{0,62}(\.[a-z_][a-z0-9_]{0,62}){0,3}$/.test(name)) return 'is not the name of a parameter';
  if (name.startsWith('howdah.')) return 'names under howdah. belong to Howdah';
  if (all.indexOf(name) !== all.lastIndexOf(name)) return 'is given twice, in different case';
  const minimum = minimums.get(name);
  if (minimum && !(Number(value) >= minimum)) return `must be a number, ${minimum} or more`;
  return ownedParameters.get(name);
}

/** What the API server cannot check. It is no part of the schema, so that one bad name stops no other repair. */
export function parameterRefusals(given: Record<string, unknown>): { name: string; message: string }[] {
  const all = Object.keys(given).map((name) => name.toLowerCase());
  return Object.entries(given).flatMap(([name, setting]) => {
    const message = refusal(name.toLowerCase(), setting, all);
    return message ? { name, message } : [];
  });
}

const value = z
  .union([z.string().max(MAX_VALUE).regex(ONE_LINE), z.number(), z.boolean()], 'must be a string, number or boolean')
  .meta(inCRD({ ...SCALAR, maxLength: MAX_VALUE, pattern: ONE_LINE.source }, 'string, number or boolean'));

export const parameters = boundedMap(value, MAX_PARAMETERS);
