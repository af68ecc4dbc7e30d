import { z } from 'zod';
import { readJson } from '../../lib/read-json.ts';
import { boundedMap, objectName } from './fields.ts';
import { annotations } from './names.ts';
import { type Live, secretText } from './objects.ts';

const keyName = z
  .string()
  .max(253)
  .regex(/^[-._A-Za-z0-9]+$/, 'must be letters, digits and - . _');

const renamedKeys = boundedMap(keyName, 16);
export type RenamedKeys = z.output<typeof renamedKeys>;

/** What `secret` has, of a role and of a Redis user alike. */
export const secretFields = {
  namespaces: z
    .array(objectName.max(63))
    .max(32)
    .optional()
    .describe('Each gets a copy, if its annotation `howdah.dev/accept-secrets-from` names this namespace.'),
  keys: renamedKeys.optional().describe('Other names for its keys, as in `{uri: DATABASE_URL}`.'),
};

/** `known` are the keys that the Secret has by default. */
export function keysRefusal(known: readonly string[], keys: RenamedKeys = {}): string | undefined {
  const unknown = Object.keys(keys).find((key) => !known.includes(key));
  if (unknown !== undefined) return `its Secret has no key "${unknown}" to rename, only ${known.join(', ')}`;
  const twice = known.map((key) => keys[key] ?? key).find((name, index, all) => all.indexOf(name) < index);
  return twice && `secret.keys would give its Secret two keys named ${twice}`;
}

/** By the name that the key has by default. */
export function publishedText(secret: Live<'Secret'> | undefined, key: string): string {
  return secretText(secret, readJson(renamedKeys, secret?.metadata.annotations?.[annotations.keys])?.[key] ?? key);
}
