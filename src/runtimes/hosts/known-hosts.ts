import { createHash, createHmac } from 'node:crypto';

export interface HostKey {
  type: string;
  /** In base64. */
  key: string;
  revoked: boolean;
}

function matchesPattern(pattern: string, name: string): boolean {
  const source = pattern
    .replace(/[^*?\w]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, 'i').test(name);
}

function names(field: string, name: string): boolean {
  const [, salt, hash] = /^\|1\|(.+)\|(.+)$/.exec(field) ?? [];
  if (salt) return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hash;
  const matching = field.split(',').filter((pattern) => matchesPattern(pattern.replace(/^!/, ''), name));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

/** The keys that a `known_hosts` file has for a host. */
export function knownKeys(knownHosts: string, host: string, port: number): HostKey[] {
  const name = (port === 22 ? host : `[${host}]:${port}`).toLowerCase();
  return knownHosts.split(/[\r\n]+/).flatMap((line) => {
    const fields = line.trim().split(/\s+/);
    const revoked = fields[0] === '@revoked';
    const [hosts = '#', type, key] = fields.slice(Number(revoked));
    return type && key && !/^[#@]/.test(hosts) && names(hosts, name) ? [{ type, key, revoked }] : [];
  });
}

/** As `ssh-keygen -l` prints it. */
export function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}
