import { customKinds, jsonSchemaOf, propertiesOf, type Schema } from '../../src/api/operator/custom-kinds.ts';
import { settingsSchema } from '../../src/api/operator/settings.ts';
import { ownedParameters } from '../../src/api/postgres/parameters.ts';
import { isRecord } from '../../src/lib/digest.ts';

function typeOf(schema: Schema): string {
  if (typeof schema.typeName === 'string') return schema.typeName;
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => `\`${value}\``).join(', ');
  if (isRecord(schema.items)) return `list of ${typeOf(schema.items)}`;
  if (isRecord(schema.additionalProperties)) return `map of ${typeOf(schema.additionalProperties)}`;
  return String(schema.type);
}

function limitsOf(schema: Schema): string[] {
  const { minimum, maximum, maxLength, maxItems, maxProperties } = schema as Record<string, number | undefined>;
  const entries = maxItems || maxProperties;
  const inner = [schema.items, schema.additionalProperties, schema.crd].find(isRecord);
  return [
    maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER ? `${minimum}–${maximum}` : '',
    entries ? `${entries} entries` : '',
    maxLength ? `${maxLength} characters` : '',
    ...(inner ? limitsOf(inner) : []),
  ].filter(Boolean);
}

function defaultOf(schema: Schema, required: boolean): string {
  if (required) return 'required';
  return schema.default === undefined || schema.default === '' || typeof schema.default === 'object'
    ? ''
    : `\`${JSON.stringify(schema.default).replaceAll('"', '')}\``;
}

function rows(schema: Schema, prefix: string, withDefaults: boolean): string[] {
  const required = (schema.required ?? []) as string[];
  return propertiesOf(schema).flatMap(([name, field]) => {
    const path = prefix + name;
    const bounds = withDefaults ? [defaultOf(field, required.includes(name)), limitsOf(field).join(', ')] : [];
    const cells = [`\`${path}\``, typeOf(field), ...bounds, (field.description as string | undefined) ?? ''];
    // A named type is spelt out where it first stands.
    if (field.typeName) return [`| ${cells.join(' | ')} |`];
    const nested = isRecord(field.items)
      ? rows(field.items, `${path}[].`, withDefaults)
      : rows(field, `${path}.`, withDefaults);
    return [`| ${cells.join(' | ')} |`, ...nested];
  });
}

function table(schema: Schema, withDefaults: boolean): string {
  const head = ['Field', 'Type', ...(withDefaults ? ['Default', 'Limits'] : []), 'Meaning'];
  return [`| ${head.join(' | ')} |`, `|${'---|'.repeat(head.length)}`, ...rows(schema, '', withDefaults)].join('\n');
}

export function fieldReference(): string {
  const sections = [
    '# Field reference',
    'Generated from `src/api` by `npm run generate`.',
    ...customKinds.flatMap(({ kind, shortName, description, spec, status }) => [
      `## ${kind} (\`${shortName}\`)`,
      description,
      '### spec',
      table(jsonSchemaOf(spec), true),
      '### status',
      table(jsonSchemaOf(status), false),
    ]),
    '## Parameters that Howdah owns',
    [...ownedParameters.keys()]
      .sort()
      .map((name) => `\`${name}\``)
      .join(', '),
    '## Operator settings',
    "These are under `settings` in the chart's values.",
    table(jsonSchemaOf(settingsSchema), true),
  ];
  return `${sections.join('\n\n')}\n`;
}
