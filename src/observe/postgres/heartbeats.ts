import { isDeepStrictEqual } from 'node:util';
import type { LiveObject } from '../../api/common/objects.ts';
import { MINUTE } from '../../lib/time.ts';

// What Patroni writes in every loop: its leader lock, in a ConfigMap's annotations, and each member's place in the WAL.

type Annotations = Record<string, string | undefined>;

/** A lock that seems older than this when it is first seen has expired, whatever its holder's clock says. */
const MOST_SKEW_MS = 5 * MINUTE;

/** Without `renewedAt`, it goes by the holder's clock. */
export function leaseEnd(lock: Annotations, renewedAt = Date.parse(lock.renewTime ?? '')): number {
  return renewedAt + Number(lock.ttl) * 1000 || 0;
}

/** Notes when a lock was renewed by the reader's own clock, as Patroni's members do, so that clocks need not agree. */
export function withRenewalTime(after: LiveObject, before: LiveObject | undefined, now: number): LiveObject {
  const renewTime = after.kind === 'ConfigMap' ? after.metadata.annotations?.renewTime : undefined;
  if (!renewTime) return after;
  if (before?.metadata.annotations?.renewTime === renewTime) return { ...after, renewedAt: before.renewedAt };
  const isLongAgo = !before && now - Date.parse(renewTime) > MOST_SKEW_MS;
  return { ...after, renewedAt: isLongAgo ? Date.parse(renewTime) : now };
}

function areAlike(before: LiveObject, after: LiveObject, mask: (annotations: Annotations) => Annotations): boolean {
  const masked = ({ metadata, ...rest }: LiveObject): object => ({
    ...rest,
    metadata: { ...metadata, resourceVersion: '', annotations: mask(metadata.annotations ?? {}) },
  });
  return isDeepStrictEqual(masked(before), masked(after));
}

/** The same member holds the lock on, without a gap. It calls for no decision. */
export function isRenewal(before: LiveObject, after: LiveObject): boolean {
  const isInTime =
    Date.parse(after.metadata.annotations?.renewTime ?? '') < leaseEnd(before.metadata.annotations ?? {});
  return isInTime && areAlike(before, after, (lock) => ({ ...lock, renewTime: '', optime: '', slots: '' }));
}

/** A member has written or received more WAL, and is otherwise as it was. */
export function isProgress(before: LiveObject, after: LiveObject): boolean {
  return (
    after.kind === 'Pod' &&
    areAlike(before, after, (pod) => ({ ...pod, status: pod.status?.replace(/"xlog_location":\d+/, '') }))
  );
}
