import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_CLUSTER_NAME } from '../../../src/api/common/child-names.ts';
import { names, STORE_KEYS } from '../../../src/api/postgres/names.ts';
import { SEED } from '../../support/world.ts';

function namesOf(cluster) {
  const instances = [1, 2, 11].map((ordinal) => names.instance(cluster, ordinal));
  return [
    ...instances.flatMap((instance) => [`StatefulSet ${instance}`, `Pod ${names.pod(instance)}`]),
    ...['rw', 'ro'].map((name) => `Service ${names.service(cluster, name)}`),
    ...STORE_KEYS.map((key) => `ConfigMap ${names.store(cluster, key)}`),
    ...[names.caSecret(cluster), names.tlsSecret(cluster), names.roleSecret(cluster, 'app')].map(
      (name) => `Secret ${name}`,
    ),
  ];
}

test('no two clusters have a child of the same name', () => {
  const parts = fc.array(fc.constantFrom('0', '1', '11', 'rw', 'role', 'app', 'config', 'tls'), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.property(parts, (suffix) => {
    const both = [...namesOf('a'), ...namesOf(['a', ...suffix].join('-'))];
    expect(new Set(both).size).toBe(both.length);
  });
  fc.assert(property, SEED);
});

test('the longest name leaves a StatefulSet room for its revision hash, and fits a slot name', () => {
  const instance = names.instance('a'.repeat(MAX_CLUSTER_NAME), 16);
  expect(instance.length).toBeLessThanOrEqual(52);
  expect(names.slot(instance)).toMatch(/^[a-z0-9_]{1,63}$/);
});
