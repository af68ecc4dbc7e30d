// Each of these turns something that users depend on into a list of facts. A later release may only add to the list.

const isObject = (value) => typeof value === 'object' && value !== null;

/** The facts of `before` that `after` lacks. */
export function lost(before, after) {
  const kept = new Set(after);
  return [...new Set(before)].filter((fact) => !kept.has(fact));
}

/** The fields of a JSON value, as `items[].name: string`. */
export function fieldsOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (!isObject(value)) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, `${path}.${key}`));
}

/** The values of a manifest, as `env[TZ].value = "UTC"`. An item goes by its name, so that others may come before it. */
export function valuesOf(value, path = '') {
  if (!isObject(value)) return [`${path} = ${JSON.stringify(value)}`];
  if (Array.isArray(value)) return value.flatMap((item) => valuesOf(item, `${path}[${item.name ?? ''}]`));
  return Object.entries(value).flatMap(([key, inner]) => valuesOf(inner, `${path}.${key}`));
}

function eachField(schema, path = '') {
  const { properties = {}, items, additionalProperties, anyOf = [] } = schema;
  return [
    [path, schema],
    ...Object.entries(properties).flatMap(([key, inner]) => eachField(inner, `${path}.${key}`)),
    ...(items ? eachField(items, `${path}[]`) : []),
    ...(isObject(additionalProperties) ? eachField(additionalProperties, `${path}.*`) : []),
    ...anyOf.flatMap((choice) => eachField(choice, path)),
  ];
}

/** What a JSON schema offers: its fields, and their types, defaults and choices. */
export function offeredBy(schema) {
  return eachField(schema).flatMap(([path, field]) => [
    `${path}: ${field.type ?? 'any'}`,
    ...(field.enum ?? []).map((choice) => `${path} may be ${choice}`),
    // An object's default is made of its fields' own.
    ...('default' in field && !field.properties ? [`${path} is ${JSON.stringify(field.default)} by default`] : []),
  ]);
}

const rulesOf = (field) => field['x-kubernetes-validations'] ?? [];

/** What the later schema demands of a value that the earlier one accepts. */
export function newDemands(earlier, later) {
  const fields = new Map(eachField(earlier));
  return [...new Map(eachField(later))].flatMap(([path, field]) => {
    const old = fields.get(path);
    if (!old) return [];
    const needed = lost(field.required ?? [], old.required ?? []).filter(
      (key) => !('default' in field.properties[key]),
    );
    const tighter = [
      ...['maximum', 'maxLength', 'maxItems', 'maxProperties'].filter(
        (limit) => field[limit] < (old[limit] ?? Infinity),
      ),
      ...['minimum', 'minLength'].filter((limit) => field[limit] > (old[limit] ?? -Infinity)),
      // A field that allowed no items was never a list.
      ...(old.maxItems !== 0 && field.minItems > (old.minItems ?? -Infinity) ? ['minItems'] : []),
    ];
    return [
      ...needed.map((key) => `${path}.${key} is required`),
      ...tighter.map((limit) => `${path} has ${limit} ${field[limit]}`),
      ...(field.pattern && field.pattern !== old.pattern ? [`${path} has another pattern`] : []),
      ...(field.enum && !old.enum ? [`${path} has only some choices`] : []),
      ...(field.not && !old.not ? [`${path} rules some values out`] : []),
      ...rulesOf(field)
        .filter(({ rule }) => rulesOf(old).every((each) => each.rule !== rule))
        .map(({ message }) => `${path} has the rule: ${message}`),
    ];
  });
}

const sectionOf = (help, title) => new RegExp(`^${title}:\n((?: .*\n?)+)`, 'm').exec(help)?.[1] ?? '';

/** The commands that `--help` lists. */
export const commandsOf = (help) =>
  [...sectionOf(help, 'Commands').matchAll(/^ {2}([a-z-]+)/gm)]
    .map(([, name]) => name)
    .filter((name) => name !== 'help');

/** The flags that a command's `--help` lists, with their choices, defaults and variables. */
export function flagsOf(help) {
  return sectionOf(help, 'Options')
    .split(/^ {2}(?=-)/m)
    .slice(1)
    .flatMap((lines) => {
      const [names] = lines.split(/ {2}|\n/);
      const [flags, text] = [names.match(/(?<=^| )-[\w-]+/g), lines.replace(/\s+/g, ' ')];
      const choices = /choices: ((?:"[^"]*"(?:, )?)+)/.exec(text)?.[1].match(/"[^"]*"/g) ?? [];
      return [
        ...flags.map((flag) => (names.includes('<') ? `${flag} VALUE` : flag)),
        ...[...choices, ...(text.match(/default: "[^"]*"|env: \w+/g) ?? [])].map((fact) => `${flags.at(-1)} ${fact}`),
      ];
    });
}

/** Howdah's own metrics in a scrape: their names with their types, and with each of their labels. */
export function metricsOf(text) {
  const labels = [...text.matchAll(/^(howdah_\w+)\{(.*)\}/gm)].flatMap(([, name, pairs]) =>
    [...pairs.matchAll(/(\w+)="(?:[^"\\]|\\.)*"/g)].map(([, label]) => `${name} by ${label}`),
  );
  return [...(text.match(/(?<=^# TYPE )howdah_.*/gm) ?? []), ...labels];
}
