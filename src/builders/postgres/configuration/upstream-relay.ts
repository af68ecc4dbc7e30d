import type { Login } from '../../../api/postgres/contract/files.ts';
import { paths, UPSTREAM_PORT } from '../../../api/postgres/names.ts';

function quoted(value: string): string {
  if (/[\0\r\n]/.test(value)) throw new Error('a user name or password for streaming cannot hold a line break');
  return `'${value.replaceAll("'", "''")}'`;
}

/** The files of the PgBouncer that logs in to a standby cluster's primary. See `start.py` in the image. */
export function upstreamRelay({ parameters, ca, certificate, key }: Login): Record<string, string> {
  const { sslmode, ...target } = parameters;
  const connection = Object.entries(target).flatMap(([name, value]) => (value ? `${name}=${quoted(value)}` : []));
  const files = Object.entries({ ca, cert: certificate, key }).filter(([, text]) => text) as [string, string][];
  const lines = [
    '[databases]',
    `* = ${connection.join(' ')}`,
    '[pgbouncer]',
    `unix_socket_dir = ${paths.run}`,
    'unix_socket_mode = 0700',
    `listen_port = ${UPSTREAM_PORT}`,
    'auth_type = any',
    'ignore_startup_parameters = options',
    'log_stats = 0',
    'server_login_retry = 2',
    'dns_nxdomain_ttl = 2',
    `server_tls_sslmode = ${sslmode}`,
    ...files.map(([name]) => `server_tls_${name}_file = ${paths.remotes}/upstream.${name}`),
  ];
  return {
    'upstream.ini': `${lines.join('\n')}\n`,
    ...Object.fromEntries(files.map(([name, text]) => [`upstream.${name}`, text])),
  };
}
