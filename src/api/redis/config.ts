import { z } from 'zod';
import { boundedMap, inCRD, SCALAR } from '../common/fields.ts';

const OWNED = [
  'aclfile',
  'aof-load-truncated',
  'appenddirname',
  'appendfilename',
  'appendonly',
  'bind',
  'bind-source-addr',
  'cluster-enabled',
  'daemonize',
  'dbfilename',
  'dir',
  'include',
  'loadmodule',
  'logfile',
  'masterauth',
  'masteruser',
  'pidfile',
  'port',
  'primaryauth',
  'primaryuser',
  'protected-mode',
  'rename-command',
  'repl-diskless-load',
  'replicaof',
  'requirepass',
  'sentinel',
  'slaveof',
  'supervised',
  'user',
];
const OWNED_FAMILIES = /^(tls-|unixsocket|(replica|slave)-(announce|priority|read-only))/;

export const redisConfig = boundedMap(
  z
    .union([z.string().max(1024), z.number(), z.boolean()])
    .meta(inCRD({ ...SCALAR, maxLength: 1024 }, 'text, number or boolean')),
  128,
);

type Config = z.output<typeof redisConfig>;

/** YAML reads a bare `yes` as true. */
export function settingsOf(config: Config): Record<string, string> {
  const textOf = (value: Config[string]): string =>
    typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value);
  return Object.fromEntries(Object.entries(config).map(([name, value]) => [name.toLowerCase(), textOf(value)]));
}

/** What is wrong with a setting before any server is asked. */
export function settingRefusal(name: string): string | undefined {
  const lower = name.toLowerCase();
  if (!/^[a-z][-a-z0-9_]*$/.test(lower)) return `${JSON.stringify(name)} is not the name of a setting`;
  return OWNED.includes(lower) || OWNED_FAMILIES.test(lower) ? `Howdah manages the setting ${lower}` : undefined;
}

export const wordsOfRules = (rules: string): string[] => rules.split(/\s+/).filter(Boolean);

export function rulesRefusal(rules: string): string | undefined {
  const isOfLogin = (word: string): boolean => /^([<>#!]|(on|off|nopass|resetpass|reset)$)/i.test(word);
  // The word is not quoted, since it may be a password.
  return wordsOfRules(rules).some(isOfLogin)
    ? 'rules may not set a password, or turn the user on or off. Use passwordSecret'
    : undefined;
}

/** By user, the rules that a server may be asked to try. */
export const rulesToTry = (users: { name: string; rules: string }[]): Record<string, string[]> =>
  Object.fromEntries(users.flatMap(({ name, rules }) => (rulesRefusal(rules) ? [] : [[name, wordsOfRules(rules)]])));
