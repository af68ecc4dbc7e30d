import { isRecord } from './digest.ts';

/** One volume may be mounted twice, so mounts go by their path. */
function identity(item: unknown): unknown {
  return isRecord(item) ? (item.mountPath ?? item.name) : undefined;
}

function mergeLists(base: unknown[], overlay: unknown[]): unknown[] {
  if (![...base, ...overlay].every((item) => identity(item) !== undefined)) return overlay;
  const counterpart = (item: unknown, among: unknown[]): unknown =>
    among.find((other) => identity(other) === identity(item));
  return [
    ...base.map((item) => mergeByName(item, counterpart(item, overlay))),
    ...overlay.filter((item) => !counterpart(item, base)).map((item) => mergeByName(undefined, item)),
  ];
}

/** Objects merge, lists of named items merge by name, null removes, and anything else replaces. */
export function mergeByName(base: unknown, overlay: unknown): unknown {
  if (overlay === undefined) return base;
  if (Array.isArray(overlay)) return mergeLists(Array.isArray(base) ? base : [], overlay);
  if (!isRecord(overlay)) return overlay;
  const merged = new Map(Object.entries(isRecord(base) ? base : {}));
  for (const [key, value] of Object.entries(overlay)) {
    if (value === null) merged.delete(key);
    else merged.set(key, mergeByName(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}
