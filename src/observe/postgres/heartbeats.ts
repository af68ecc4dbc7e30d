import { isDeepStrictEqual } from 'node:util';
import type { LiveObject } from '../../api/common/objects.ts';

// What Patroni writes in every loop: its leader lock, in a ConfigMap's annotations, and each member's place in the WAL.

type Annotations = Record<string, string | undefined>;

export function leaseEnd(lock: Annotations): number {
  return Date.parse(lock.renewTime ?? '') + Number(lock.ttl) * 1000 || 0;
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
