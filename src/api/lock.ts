import { isDeepStrictEqual } from 'node:util';
import type { LiveObject } from './objects.ts';

// Patroni's leader lock, which is the annotations of a ConfigMap.

export function leaseEnd(lock: Record<string, string | undefined>): number {
  return Date.parse(lock.renewTime ?? '') + Number(lock.ttl) * 1000 || 0;
}

function withoutRenewal({ metadata, ...rest }: LiveObject): object {
  const annotations = { ...metadata.annotations, renewTime: '', optime: '', slots: '' };
  return { ...rest, metadata: { ...metadata, resourceVersion: '', annotations } };
}

/** The same member holds it on, without a gap. Every cluster does this every 5 s, and it calls for no decision. */
export function isRenewal(before: LiveObject, after: LiveObject): boolean {
  const isInTime =
    Date.parse(after.metadata.annotations?.renewTime ?? '') < leaseEnd(before.metadata.annotations ?? {});
  return isInTime && isDeepStrictEqual(withoutRenewal(before), withoutRenewal(after));
}
