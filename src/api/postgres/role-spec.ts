import { z } from 'zod';
import { duration, millisecondsOf, SECOND } from '../../lib/time.ts';
import { cel, entryName, namedList, objectName } from '../common/fields.ts';
import { keysRefusal, secretFields } from '../common/published-secret.ts';
import { parameters } from './parameters.ts';

/** What a role has where its flags are silent. */
const DEFAULT_ATTRIBUTES = {
  login: true,
  inherit: true,
  superuser: false,
  createdb: false,
  createrole: false,
  replication: false,
  bypassrls: false,
};
export type Attributes = typeof DEFAULT_ATTRIBUTES;

export const sqlName = z.string().min(1).max(63);

export const ensure = z.enum(['present', 'absent']).default('present');

const roleBasics = z.strictObject({
  name: sqlName.describe('Any that PostgreSQL takes.'),
  flags: z
    .array(z.string().max(32))
    .max(16)
    .default([])
    .describe(
      `Of ${Object.keys(DEFAULT_ATTRIBUTES)
        .map((name) => `\`${name}\``)
        .join(', ')}, each also with \`no\` before it. The first two are the default.`,
    ),
  memberOf: z.array(sqlName).max(32).default([]).describe('The roles that it is a member of, and of no others.'),
  parameters: parameters.default({}).describe("Its sessions' settings."),
  connectionLimit: z
    .int()
    .min(-1)
    .max(262143)
    .optional()
    .describe('How many sessions it may have on each instance. -1 is no limit.'),
  rotateEvery: duration.optional().describe('Its generated password is replaced this often, as in `90d`.'),
  ensure: ensure.describe('`absent` drops it, unless it owns objects or holds privileges.'),
});

export const infrastructureRole = roleBasics.extend({
  passwordSecret: objectName
    .optional()
    .describe("In the operator's namespace, with the key `password`. The role then gets no Secret in any cluster's."),
});

const role = roleBasics
  .extend({
    passwordSecret: objectName.optional().describe('Your own Secret, with the key `password`.'),
    overlap: duration
      .optional()
      .describe('With `rotateEvery`: it takes turns with `NAME_alt`, and the old login works this much longer.'),
    secret: z
      .strictObject({
        name: objectName.optional().describe('Default: `CLUSTER-role-NAME`.'),
        database: sqlName.optional().describe('Default: the first that the role owns, or else the first of all.'),
        service: entryName(22).optional().describe('`rw` (the default), `ro`, or an entry of `services` or `poolers`.'),
        caPath: z
          .string()
          .max(512)
          .regex(/^\/[ -~]*[!-.0-~]$/, 'must be the absolute path of a file, such as /etc/db/ca.crt')
          .optional()
          .describe('Where the application mounts `ca.crt`. The URIs then verify the server.'),
        ...secretFields,
      })
      .optional()
      .describe('Shapes the Secret that Howdah publishes.'),
  })
  .meta(
    cel({
      rule: '!has(self.passwordSecret) || !has(self.rotateEvery)',
      message: 'Howdah does not rotate a password that is yours',
    }),
  );
export type Role = z.output<typeof role>;

export const roleEntries = namedList(role, 128);

export const SECRET_KEYS = ['username', 'password', 'host', 'port', 'dbname', 'uri', 'jdbc-uri', 'ca.crt'] as const;

/** The login that takes turns with a role that has `overlap`. */
export const secondLoginOf = (role: string): string => `${role}_alt`;

export function attributesOf(flags: string[]): Attributes {
  const given = flags
    .map((flag) => flag.toLowerCase())
    .map((flag) => [flag.replace(/^no/, ''), !flag.startsWith('no')]);
  return { ...DEFAULT_ATTRIBUTES, ...Object.fromEntries(given) } as Attributes;
}

/** PostgreSQL would cut a longer one short, and say nothing. */
export function nameRefusal(...names: (string | undefined)[]): string | undefined {
  const bad = names.find((name = '') => Buffer.byteLength(name) > 63 || name.includes('\0'));
  return bad && `the name ${JSON.stringify(bad)} has more than 63 bytes, or a NUL character`;
}

function rotationRefusal({ name, rotateEvery, overlap }: Role): string | undefined {
  if (rotateEvery && millisecondsOf(rotateEvery) < 10 * SECOND) return 'rotateEvery must be 10s or more';
  if (!overlap) return undefined;
  if (!rotateEvery) return 'overlap needs rotateEvery';
  if (millisecondsOf(overlap) >= millisecondsOf(rotateEvery)) return 'overlap must be shorter than rotateEvery';
  return nameRefusal(secondLoginOf(name));
}

/** What the API server does not check, so that one bad entry holds up no other. */
export function roleRefusal(role: Role): string | undefined {
  const { name, flags, memberOf, parameters: given, secret } = role;
  const refusal = rotationRefusal(role) ?? keysRefusal(SECRET_KEYS, secret?.keys);
  if (refusal) return refusal;
  const lower = flags.map((flag) => flag.toLowerCase());
  const unknown = lower.find((flag) => !Object.hasOwn(DEFAULT_ATTRIBUTES, flag.replace(/^no/, '')));
  if (unknown !== undefined) return `there is no flag "${unknown}"`;
  const contradicted = lower.find((flag) => lower.includes(`no${flag}`));
  if (contradicted) return `the flags ${contradicted} and no${contradicted} contradict each other`;
  const parameter = Object.keys(given).find((each) => !/^[A-Za-z_][\w$]*(\.[A-Za-z_][\w$]*)*$/.test(each));
  return parameter === undefined ? nameRefusal(name, ...memberOf) : `"${parameter}" is not the name of a parameter`;
}
