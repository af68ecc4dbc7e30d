import type { Resources } from '../../../api/common/fields.ts';
import type { ClusterSpec } from '../../../api/postgres/cluster-spec.ts';
import { paths } from '../../../api/postgres/names.ts';
import { amountOf, GiB, MiB } from '../../../lib/quantity.ts';
import type { UserSettings } from '../../../observe/postgres/observation.ts';
import type { Parameters } from './postgresql-conf.ts';

function megabytes(bytes: number, least: number, most = Number.POSITIVE_INFINITY): string {
  return `${Math.floor(Math.min(Math.max(bytes, least), most) / MiB)}MB`;
}

/** Defaults that follow a pod's own resources, and so change with that pod. The user's parameters override them. */
export function memoryDefaults({ limits = {}, requests = {} }: Resources): Parameters {
  const memory = amountOf(limits.memory ?? requests.memory ?? '512Mi');
  return {
    shared_buffers: megabytes(memory / 4, 16 * MiB),
    effective_cache_size: megabytes(memory * 0.75, 16 * MiB),
    maintenance_work_mem: megabytes(memory / 16, 16 * MiB, 2 * GiB),
    work_mem: megabytes(memory / 400, 4 * MiB, 256 * MiB),
    // "try" would take huge pages that the node has and the pod did not ask for, and die of SIGBUS.
    huge_pages: Object.keys(limits).some((name) => name.startsWith('hugepages-')) ? 'try' : 'off',
  };
}

/**
 * For poolers, the exporter and pg_rewind, when applications have taken every other connection. It only changes at a
 * restart, so it comes with the pod, and an upgrade of the operator restarts nothing for it.
 */
export function connectionDefaults({ parameters, version }: ClusterSpec): Parameters {
  return version < 16 || 'superuser_reserved_connections' in settingsOf(parameters)
    ? {}
    : { reserved_connections: '4' };
}

/** WAL shares the volume with the data, so a replica that stays away may hold only a part of it. */
function walDefaults(diskBytes: number): Parameters {
  return {
    min_wal_size: megabytes(diskBytes / 40, 32 * MiB, 2 * GiB),
    max_wal_size: megabytes(diskBytes / 10, 48 * MiB, 16 * GiB),
    wal_keep_size: megabytes(diskBytes / 40, 16 * MiB, GiB),
    max_slot_wal_keep_size: megabytes(diskBytes / 5, 64 * MiB),
  };
}

const defaults: Parameters = {
  max_connections: '100',
  max_wal_senders: '64',
  max_replication_slots: '64',
  // Commits stall for this long when the synchronous standby's node dies.
  wal_sender_timeout: '10s',
  wal_receiver_timeout: '10s',
  // After a promotion, standbys would otherwise wait 5 s to reconnect.
  wal_retrieve_retry_interval: '200ms',
  wal_compression: 'lz4',
  random_page_cost: '1.1',
  effective_io_concurrency: '16',
  tcp_keepalives_idle: '60',
  tcp_keepalives_interval: '10',
  ssl_min_protocol_version: 'TLSv1.2',
  timezone: 'UTC',
  log_timezone: 'UTC',
  log_line_prefix: '%m [%p] %q%u@%d ',
  log_lock_waits: 'on',
  default_text_search_config: 'pg_catalog.english',
};

const owned: Parameters = {
  unix_socket_directories: paths.run,
  ssl: 'on',
  ssl_cert_file: `${paths.tls}/tls.crt`,
  ssl_key_file: `${paths.tls}/tls.key`,
  ssl_ca_file: `${paths.tls}/own-ca.crt`,
  password_encryption: 'scram-sha-256',
  // These two take a restart to change, so they are on before a slot or an archive needs them.
  wal_level: 'logical',
  archive_mode: 'on',
  archive_command: '/bin/true',
  wal_log_hints: 'on',
  // Set without logTables too, since the collector runs on until a restart. postgresql.log leads to standard output.
  log_directory: paths.log,
  log_filename: 'postgresql.log',
  log_rotation_age: '0',
  log_rotation_size: '0',
};

export function settingsOf(parameters: ClusterSpec['parameters']): Parameters {
  const text = (value: string | number | boolean): string => {
    if (typeof value === 'boolean') return value ? 'on' : 'off';
    return String(value);
  };
  return Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name.toLowerCase(), text(value)]));
}

/** Extensions of the image's variants that only work if the server loads them when it starts. */
const PRELOADED = ['pg_stat_statements', 'pgaudit', 'pg_cron'];

/** pg_cron lives in one database, and its jobs would otherwise need a line of hba. */
function cronDefaults({ databases }: ClusterSpec, before?: UserSettings): Parameters {
  const home = databases.find(({ extensions }) => extensions.some(({ name }) => name === 'pg_cron'));
  const name = home?.name ?? before?.parameters['cron.database_name'] ?? 'postgres';
  return { 'cron.database_name': name, 'cron.use_background_workers': 'on' };
}

export function userSettings(spec: ClusterSpec, before?: UserSettings): UserSettings {
  const { parameters: given, hba, databases } = spec;
  const parameters = settingsOf(given);
  const listed = parameters.shared_preload_libraries ?? '';
  const extensions = databases.flatMap((each) =>
    each.ensure === 'absent' ? [] : each.extensions.map(({ name }) => name),
  );
  // An extension outlives its entry, and pgaudit's would fail all DDL without its library.
  const kept = 'shared_preload_libraries' in parameters ? [] : (before?.preloaded ?? []);
  const needed = PRELOADED.filter(
    (name) => [...extensions, ...kept].includes(name) && !listed.split(/\W+/).includes(name),
  );
  // The server would not start without one of them. Only some images have pg_cron, so each new one is asked.
  const isInDoubt = needed.some((name) => name === 'pg_cron' || before?.lacking?.libraries.includes(name));
  const lacking = isInDoubt ? before?.lacking : undefined;
  const missing = needed.filter((name) => !lacking?.libraries.includes(name));
  if (missing.length > 0) parameters.shared_preload_libraries = [listed.trim(), ...missing].filter(Boolean).join(',');
  return {
    parameters: { ...(missing.includes('pg_cron') && cronDefaults(spec, before)), ...parameters },
    hba,
    preloaded: missing.length > 0 ? missing : undefined,
    lacking,
  };
}

export function clusterParameters(spec: ClusterSpec, user: UserSettings, diskBytes: number): Parameters {
  // ALTER SYSTEM would change one member behind the manifest's back.
  const sinceVersion17: Parameters = spec.version >= 17 ? { allow_alter_system: 'off' } : {};
  const logging: Parameters = spec.logTables ? { logging_collector: 'on', log_destination: 'stderr,jsonlog' } : {};
  const all = { ...defaults, ...sinceVersion17, ...walDefaults(diskBytes), ...user.parameters, ...owned, ...logging };
  if (spec.backup.repositories.length === 0) return all;
  // The timeout bounds what is lost with the whole cluster.
  return { archive_timeout: '60s', ...all, archive_command: 'howdah-pgbackrest push %f' };
}

export function initdbOptions({ initdb: { encoding, locale } }: ClusterSpec): string[] {
  // The default locale goes with no other encoding, and C sorts as it does.
  const isMismatch = locale === 'C.UTF-8' && !/^(UTF-?8|UNICODE|SQL_ASCII)$/i.test(encoding);
  return [`--encoding=${encoding}`, `--locale=${isMismatch ? 'C' : locale}`];
}
