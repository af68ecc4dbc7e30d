import { annotations } from '../../api/common/names.ts';
import type { Live, LiveObject, Manifest } from '../../api/common/objects.ts';
import { canonical, isRecord } from '../../lib/digest.ts';

/** Kubernetes's FieldsV1: `f:name` for a field, `k:{…}` or `v:…` for an item, and `{}` for a value owned whole. */
interface Fields {
  [key: string]: Fields;
}

function isBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value === undefined || value === null || (isRecord(value) && Object.values(value).every(isBlank));
}

function isEntryFor(key: string, item: unknown): boolean {
  if (key.startsWith('v:')) return key.slice(2) === JSON.stringify(item);
  if (!key.startsWith('k:') || !isRecord(item)) return false;
  // The key may include a field that the server defaulted, such as a port's protocol.
  return Object.entries(JSON.parse(key.slice(2)) as object).every(([name, value]) => (item[name] ?? value) === value);
}

function covers(fields: Fields | undefined, value: unknown): boolean {
  if (isBlank(value)) return true;
  if (!fields) return false;
  const entries = Object.entries(fields);
  if (entries.length === 0) return true;
  if (Array.isArray(value))
    return value.every((item) => entries.some(([key, of]) => isEntryFor(key, item) && covers(of, item)));
  return isRecord(value) && Object.entries(value).every(([name, inner]) => covers(fields[`f:${name}`], inner));
}

/** Objects that were found to hold all of the manifest whose hash they bear. */
const whole = new WeakSet<LiveObject>();

/**
 * Whoever edits or removes a field takes it out of our managed fields. So an object is in force while it was last
 * applied from this manifest and we still own all of it. Defaults and webhooks' rewrites, which would defeat a
 * comparison of values, do not count as drift.
 */
export function isInForce(manifest: Manifest, live: LiveObject): boolean {
  const { metadata } = manifest;
  if (live.metadata.annotations?.[annotations.appliedHash] !== metadata.annotations?.[annotations.appliedHash])
    return false;
  if (whole.has(live)) return true;
  // An object's identity is nobody's field.
  const owned = { ...manifest, apiVersion: null, kind: null, metadata: { ...metadata, name: null, namespace: null } };
  if (covers(live.ownedFields === undefined ? undefined : (JSON.parse(live.ownedFields) as Fields), owned))
    whole.add(live);
  return whole.has(live);
}

/** Someone else may have written the password, and so own that key. Data is compared by value. */
export function matchesSecret(manifest: Manifest, live?: Live<'Secret'>): boolean {
  const wanted = manifest.data as Record<string, string>;
  const found = Object.fromEntries(Object.keys(wanted).map((key) => [key, live?.data?.[key]]));
  return !!live && canonical(found) === canonical(wanted) && isInForce({ ...manifest, data: undefined }, live);
}
