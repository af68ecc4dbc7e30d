import { expect, test } from 'vitest';
import { isProgress, isRenewal } from '../../src/observe/postgres/heartbeats.ts';

const lock = (second, more) => ({
  kind: 'ConfigMap',
  metadata: {
    resourceVersion: String(second),
    annotations: {
      leader: 'db-1-0',
      ttl: '20',
      optime: String(second),
      renewTime: new Date(second * 1000).toISOString(),
      ...more,
    },
  },
});

test.each([
  ['in time', lock(5), true],
  ['after it ran out', lock(21), false],
  ['by another member', lock(5, { leader: 'db-2-0' }), false],
  ['with an edit', { ...lock(5), ownedFields: '{}' }, false],
])('a lock that is written %s is a mere renewal, or not', (_, after, expected) => {
  expect(isRenewal(lock(0), after)).toBe(expected);
});

const pod = (lsn, member, more) => ({
  kind: 'Pod',
  metadata: {
    resourceVersion: String(lsn),
    annotations: { status: JSON.stringify({ role: 'replica', xlog_location: lsn, timeline: 1, ...member }) },
  },
  ...more,
});

test.each([
  ['alone', pod(20), true],
  ['with a new timeline', pod(20, { timeline: 2 }), false],
  ['to nothing', pod(undefined), false],
  ["with the pod's status", pod(20, {}, { status: { phase: 'Failed' } }), false],
])("a member's position that changes %s is mere progress, or not", (_, after, expected) => {
  expect(isProgress(pod(10), after)).toBe(expected);
});
