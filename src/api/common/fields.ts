import { z } from 'zod';
import { amountOf, MiB, QUANTITY } from '../../lib/quantity.ts';

export interface CelRule {
  rule: string;
  message: string;
  fieldPath?: string;
  reason?: string;
}

/** Checks that the API server runs at `kubectl apply`. */
export function cel(...rules: CelRule[]): { 'x-kubernetes-validations': CelRule[] } {
  return { 'x-kubernetes-validations': rules };
}

/** Replaces the JSON Schema that zod would derive, where a CRD cannot hold that. */
export function inCRD(schema: Record<string, unknown>, typeName: string): Record<string, unknown> {
  return { crd: schema, typeName };
}

// oxlint-disable-next-line no-control-regex -- a line break in a value would start a line of its own in a config file
export const ONE_LINE = /^[^\x00-\x08\x0a-\x1f\x7f]*$/;
export const UNTYPED = { 'x-kubernetes-preserve-unknown-fields': true } as const;
/** With no `type`, each keyword binds only its own kind of value. No list or object has a size that fits these. */
export const SCALAR = { ...UNTYPED, minItems: 1, maxItems: 0, minProperties: 1, maxProperties: 0 } as const;

const NOT_A_QUANTITY = 'must be a quantity such as 500m, 2 or 10Gi';

export const quantity = z
  .union([z.string().max(32).regex(QUANTITY, NOT_A_QUANTITY), z.number().nonnegative()], NOT_A_QUANTITY)
  .meta(
    inCRD({ ...SCALAR, maxLength: 32, pattern: QUANTITY.source, minimum: 0, not: { enum: [true, false] } }, 'quantity'),
  );

const NOT_A_SIZE = 'must be a quantity of 256Mi or more, such as 10Gi';

export const diskSize = z
  .union([z.string().max(32), z.int()], NOT_A_SIZE)
  .refine((size) => amountOf(size) >= 256 * MiB, NOT_A_SIZE)
  .meta(
    inCRD(
      {
        'x-kubernetes-int-or-string': true,
        maxLength: 32,
        maximum: Number.MAX_SAFE_INTEGER,
        // Kubernetes knows more forms, such as +1Gi. As a rule, this would pass the cost limit of Kubernetes 1.30.
        pattern: QUANTITY.source,
        ...cel({
          rule: "type(self) == int ? self >= 268435456 : isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))",
          message: NOT_A_SIZE,
        }),
      },
      'quantity',
    ),
  );

export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$/, 'must be lower-case letters and digits, with - or . between them');

export function entryName(limit: number): z.ZodString {
  return z
    .string()
    .max(limit)
    .regex(
      /^[a-z]([-a-z0-9]*[a-z0-9])?$/,
      'must start with a letter, and be lower-case letters and digits with - between them',
    );
}

/** The API server refuses two entries of one name. */
export function namedList<T extends z.ZodType>(entry: T, limit: number): z.ZodDefault<z.ZodArray<T>> {
  return z
    .array(entry)
    .max(limit)
    .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] })
    .default([]);
}

export function boundedMap<T extends z.ZodType>(values: T, limit: number): z.ZodRecord<z.ZodString, T> {
  return z
    .record(z.string(), values)
    .refine((map) => Object.keys(map).length <= limit, `must have at most ${limit} entries`)
    .meta({ maxProperties: limit });
}

/** Patroni keeps its state in these, on its ConfigMaps and on pods. */
export const PATRONI_ANNOTATIONS = [
  'acquireTime',
  'config',
  'failsafe',
  'history',
  'initialize',
  'leader',
  'member',
  'optime',
  'quorum',
  'renewTime',
  'retain_slots',
  'scheduled_at',
  'slots',
  'status',
  'sync_standby',
  'transitions',
  'ttl',
];

function metadataMap(values: z.ZodString, reserved: string[]): z.ZodDefault<z.ZodRecord<z.ZodString, z.ZodString>> {
  const rules = [
    { rule: "self.all(key, !key.startsWith('howdah.dev/'))", message: 'keys under howdah.dev/ belong to Howdah' },
    ...(reserved.length > 0
      ? [
          {
            rule: `${JSON.stringify(reserved)}.all(key, !(key in self))`,
            message: `these keys belong to Patroni: ${reserved.join(', ')}`,
          },
        ]
      : []),
  ];
  const isFree = (key: string): boolean => !key.startsWith('howdah.dev/') && !reserved.includes(key);
  return boundedMap(values, 64)
    .refine((map) => Object.keys(map).every(isFree), rules.map(({ message }) => message).join(', and '))
    .meta({ maxProperties: 64, ...cel(...rules) })
    .default({});
}

const labelValue = z
  .string()
  .max(63)
  .regex(/^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$/);

export const labelMap = metadataMap(labelValue, []);
export const annotationMap = metadataMap(z.string().max(16384), PATRONI_ANNOTATIONS);

export const resources = z.strictObject({
  requests: boundedMap(quantity, 16).optional().describe('As in a container.'),
  limits: boundedMap(quantity, 16).optional().describe('As in a container.'),
});
export type Resources = z.output<typeof resources>;

export const passthrough = z.record(z.string(), z.unknown()).meta(inCRD({ type: 'object', ...UNTYPED }, 'object'));

export function describeIssues(error: z.ZodError, ...root: string[]): string {
  return error.issues.map((issue) => `${[...root, ...issue.path.map(String)].join('.')}: ${issue.message}`).join('; ');
}

/** A string that the API server refuses in words, and not by quoting the pattern. The pattern has no backslash. */
export function patterned(pattern: string, limit: number, message: string, ...more: CelRule[]): z.ZodString {
  const rule = { rule: `self.matches('${pattern}')`, message };
  return z
    .string()
    .max(limit)
    .refine((text) => new RegExp(pattern).test(text), message)
    .meta(cel(rule, ...more));
}

/** A rule that so many of the fields are set. */
export function countOf(fields: string[], comparison: string, message: string): CelRule {
  return { rule: `${fields.map((field) => `(has(self.${field}) ? 1 : 0)`).join(' + ')} ${comparison}`, message };
}

export const hostName = patterned('^[A-Za-z0-9_:][-A-Za-z0-9_.:]*$', 253, 'must be a host name or an address');
export const portNumber = z.int().min(1).max(65535);
export const databaseName = z.string().min(1).max(63).regex(ONE_LINE);
export const teamName = patterned('^[A-Za-z0-9_][-A-Za-z0-9_.]*$', 128, 'must be letters, digits and - _ .');

export const imageName = z.string().regex(/^\S+$/).max(512);
