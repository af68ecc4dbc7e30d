import { POOLER_ROLE, POSTGRES_PORT, paths } from '../../../api/postgres/names.ts';
import type { Pooler } from '../../../api/postgres/pooler-spec.ts';

const DEFAULTS = {
  max_client_conn: 1000,
  max_prepared_statements: 200,
  log_connections: 0,
  log_disconnections: 0,
  log_stats: 0,
  // A connection to a node that has died must end, and the next primary be tried soon.
  tcp_user_timeout: 10_000,
  tcp_keepidle: 5,
  tcp_keepintvl: 2,
  server_connect_timeout: 3,
  server_login_retry: 1,
};

/** JDBC sends `extra_float_digits`, so it stays ignored whatever else is. */
function withDefaultIgnored(given: unknown): string {
  const listed = typeof given === 'string' ? given : '';
  return /\bextra_float_digits\b/i.test(listed) ? listed : ['extra_float_digits', listed].filter(Boolean).join(',');
}

/** All of pgbouncer.ini but the servers, which the pod finds for itself. */
export function pgbouncerSettings({ mode, parameters }: Pooler): string {
  const given = Object.entries(parameters).map(([name, value]) => [
    name.toLowerCase(),
    typeof value === 'boolean' ? Number(value) : value,
  ]);
  const settings: Record<string, unknown> = {
    ...DEFAULTS,
    ...Object.fromEntries(given),
    ignore_startup_parameters: withDefaultIgnored(Object.fromEntries(given).ignore_startup_parameters),
    pool_mode: mode,
    listen_addr: '*',
    listen_port: POSTGRES_PORT,
    unix_socket_dir: paths.run,
    auth_type: 'scram-sha-256',
    auth_user: POOLER_ROLE,
    auth_dbname: 'postgres',
    auth_query: 'SELECT * FROM howdah.lookup($1)',
    client_tls_sslmode: 'require',
    client_tls_cert_file: `${paths.tls}/tls.crt`,
    client_tls_key_file: `${paths.tls}/tls.key`,
    // Instances are reached by address, which no certificate names.
    server_tls_sslmode: 'verify-ca',
    server_tls_ca_file: `${paths.tls}/ca.crt`,
    server_tls_cert_file: `${paths.tls}/pooler.crt`,
    server_tls_key_file: `${paths.tls}/pooler.key`,
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${String(value)}\n`);
  return `[pgbouncer]\n${lines.sort().join('')}`;
}
