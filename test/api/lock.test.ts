import { expect, test } from 'vitest';
import { isRenewal } from '../../src/api/lock.ts';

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
