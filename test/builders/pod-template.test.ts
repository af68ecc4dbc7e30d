import fc from 'fast-check';
import { expect, test } from 'vitest';
import { statefulSet } from '../../src/builders/postgres/pods/pod-template.ts';
import { mergeByName } from '../../src/lib/merge-by-name.ts';
import { clusterOf, SEED } from '../support/world.ts';

const templateOf = (podTemplate) => statefulSet(clusterOf({ podTemplate }), 'db-1', 'db-1').spec.template;

test("the user's template is merged by name, and wins", () => {
  const { spec } = templateOf({
    spec: {
      securityContext: { fsGroup: null },
      containers: [
        { name: 'sidecar', image: 'other' },
        {
          name: 'postgres',
          env: [{ name: 'TZ', value: 'UTC' }],
          readinessProbe: { periodSeconds: 9 },
          volumeMounts: [{ name: 'tmp', mountPath: '/var/tmp' }],
        },
      ],
    },
  });
  const [postgres, sidecar] = spec.containers;
  expect(sidecar).toEqual({ name: 'sidecar', image: 'other' });
  expect(postgres.env.map(({ name }) => name)).toEqual(expect.arrayContaining(['HOWDAH_POD', 'TZ']));
  expect(postgres.readinessProbe).toMatchObject({ periodSeconds: 9, httpGet: { path: '/readiness' } });
  expect(postgres.volumeMounts.filter(({ name }) => name === 'tmp')).toHaveLength(2);
  expect(spec.securityContext).not.toHaveProperty('fsGroup');
});

test('a template cannot take over the labels that route clients', () => {
  const { labels } = templateOf({
    metadata: { labels: { 'howdah.dev/role': 'primary', 'howdah.dev/cluster': 'other', mine: 'yes' } },
  }).metadata;
  expect(labels).toMatchObject({ 'howdah.dev/cluster': 'db', mine: 'yes' });
  expect(labels).not.toHaveProperty(['howdah.dev/role']);
});

test('merging an overlay twice is merging it once', () => {
  const object = fc.dictionary(fc.constantFrom('name', 'a', 'b', '__proto__'), fc.jsonValue({ maxDepth: 3 }));
  const property = fc.property(object, object, (base, overlay) => {
    const once = mergeByName(base, overlay);
    expect(mergeByName(once, overlay)).toEqual(once);
  });
  fc.assert(property, SEED);
});
