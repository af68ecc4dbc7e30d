import { z } from 'zod';
import { type Live, secretText } from '../../api/common/objects.ts';
import { publishedText } from '../../api/common/published-secret.ts';
import { isRecord } from '../../lib/digest.ts';
import { readJson } from '../../lib/read-json.ts';

const REDACTED = '<redacted>';

/** A Secret's keys that open nothing, and that a report is hard to read without. */
const PUBLIC_KEYS = [
  'username',
  'host',
  'port',
  'dbname',
  'sslmode',
  'sentinelHost',
  'sentinelPort',
  'masterName',
  'metrics',
];
const SOUNDS_SECRET = /pass(word|wd|phrase|$)|[-_.]pwd$|secret|token|credential|(^|[-_.]|api|access|private)key$|dsn/i;
/** These hold the name of a Secret, or say how it is used. */
const NAMES_A_SECRET = /^[a-z]+Secret$|^secretName$/;
/** A shorter one is only taken out where it stands as a word. */
const DISTINCT_LENGTH = 8;

/** What looks like a secret, though no Secret has it. The group is kept. */
const PATTERNS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----/gs,
  /()SCRAM-SHA-256\$\d+:[\w+/=$:]+/g,
  /()\bmd5[0-9a-f]{32}\b/g,
  // In a log of JSON, a line break is written as \n.
  /((?:\b|\\[nrt])PASSWORD(?:\s|\\[nrt])+)E?'(?:[^'\\]|\\.|'')*'/gi,
  /((?:password|passwd|secrets?|token|api[-_]?key|[?&]sig)\s*=\s*)(?:'[^']*'|\\?"[^"]*"|[^\s&"',;]+)/gi,
  /(:\/\/[^\s:/@]*:)[^\s@]+(?=@)/g,
];

const isSecretOption = (argument: unknown): boolean =>
  typeof argument === 'string' && /^--?[\w.-]+$/.test(argument) && SOUNDS_SECRET.test(argument);

/** The texts under names that sound secret, in variables of a container too. */
function secretsIn(value: unknown, isSecret = false): string[] {
  if (typeof value === 'string') return isSecret ? [value] : [];
  if (Array.isArray(value))
    return value.flatMap((item, index) => secretsIn(item, isSecret || isSecretOption(value[index - 1])));
  if (!isRecord(value)) return [];
  const entries =
    typeof value.name === 'string' && 'value' in value ? [[value.name, value.value] as const] : Object.entries(value);
  return entries.flatMap(([name, inner]) => {
    const soundsSecret = SOUNDS_SECRET.test(name) && !NAMES_A_SECRET.test(name) && name !== 'key';
    // A block such as `secret` or `secretKeyRef` only describes one.
    return secretsIn(inner, name === 'passwords' || (typeof inner === 'string' && (isSecret || soundsSecret)));
  });
}

function contentsOf(secret: Live<'Secret'>): string[] {
  const open = PUBLIC_KEYS.map((key) => publishedText(secret, key));
  const password = publishedText(secret, 'password');
  const texts = Object.keys(secret.data ?? {})
    .filter((key) => !key.endsWith('.crt'))
    .map((key) => secretText(secret, key))
    .filter((text) => text === password || !open.includes(text));
  return texts.flatMap((text) => [text, ...secretsIn(readJson(z.unknown(), text))]);
}

/** Gives a function that takes out what these Secrets hold, what the specs have in plain text, and the like of those. */
export function redactor(secrets: Live<'Secret'>[], specs: unknown): (text: string) => string {
  const known = [...secrets.flatMap(contentsOf), ...secretsIn(specs)].map((text) => text.trim()).filter(Boolean);
  const spellings = known.flatMap((text) => [
    text,
    encodeURIComponent(Buffer.from(text).toString()),
    JSON.stringify(text).slice(1, -1),
    text.replaceAll("'", "''"),
    Buffer.from(text).toString('base64'),
  ]);
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  const asWord = (text: string): RegExp => new RegExp(`(?<![\\w-])${text.replace(/\W/g, '\\$&')}(?![\\w-])`, 'g');
  const matchers = longestFirst.map((text) => (text.length < DISTINCT_LENGTH ? asWord(text) : text));
  return (text) =>
    PATTERNS.reduce(
      (rest, pattern) => rest.replace(pattern, `$1${REDACTED}`),
      matchers.reduce<string>((rest, matcher) => rest.replaceAll(matcher, REDACTED), text),
    );
}

/** The names of the user's Secrets that a spec refers to. */
export function secretsNamedIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(secretsNamedIn);
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, inner]) => {
    if (typeof inner === 'string') return NAMES_A_SECRET.test(key) ? [inner] : [];
    return /^secret(Key)?Ref$/.test(key) && isRecord(inner) ? [String(inner.name)] : secretsNamedIn(inner);
  });
}
