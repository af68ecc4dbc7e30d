/** V8 keeps one copy of each property name, for as long as anything refers to it. */
export const interned = (text: string): string => Object.keys({ __proto__: null, [text]: true })[0] ?? text;

/** The objects of a fleet repeat most of their strings, and JSON.parse makes a copy of each. */
export function internStrings(value: object): void {
  const fields = value as Record<string, unknown>;
  for (const [key, field] of Object.entries(fields)) {
    if (typeof field === 'string') fields[key] = interned(field);
    else if (field && typeof field === 'object') internStrings(field);
  }
}
