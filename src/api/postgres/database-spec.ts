import { z } from 'zod';
import { namedList } from '../common/fields.ts';
import { ensure, sqlName } from './role-spec.ts';

export const encodingName = z
  .string()
  .regex(/^[A-Za-z0-9_-]+$/)
  .max(32);

export const localeName = z
  .string()
  .regex(/^[A-Za-z0-9_.@-]+$/)
  .max(64);

const extension = z.strictObject({
  name: sqlName.describe('One that the image has. Those that it needs come with it.'),
  version: z
    .string()
    .min(1)
    .max(32)
    .optional()
    .describe("Default: the image's when it is made, and then left as it is."),
});

const schema = z.strictObject({
  name: sqlName.describe('Any that PostgreSQL takes.'),
  owner: sqlName.optional().describe("Default: the database's owner, or whoever owns it already."),
});

const grant = z.strictObject({
  role: sqlName.describe('Who gets it.'),
  access: z.enum(['read', 'write', 'owner']).describe('Each includes those before it.'),
  schemas: z.array(sqlName).min(1).max(32).optional().describe('Default: every schema, and those made later.'),
});
export type Grant = z.output<typeof grant>;

const database = z.strictObject({
  name: sqlName.describe('Any that PostgreSQL takes.'),
  owner: sqlName.optional().describe('Default: `postgres`, or whoever owns it already.'),
  encoding: encodingName.optional().describe('Default: that of `initdb`. It is fixed once the database is made.'),
  locale: localeName
    .optional()
    .describe('Default: that of `initdb`, or `C` with an `encoding` of its own. It is fixed too.'),
  extensions: namedList(extension, 32).describe('Made in the schema `public`, unless they name their own.'),
  schemas: namedList(schema, 64).describe('Removing an entry drops nothing.'),
  grants: z.array(grant).max(64).default([]).describe('Removing an entry revokes what it gave, and nothing else.'),
  ensure: ensure.describe('`absent` drops it and all that it holds, once nobody is connected.'),
});
export type Database = z.output<typeof database>;

export const databaseEntries = namedList(database, 64);
