import { expect, test } from 'vitest';
import { isInForce } from '../../src/builders/common/drift.ts';
import { services } from '../../src/builders/postgres/services.ts';
import { clusterOf } from '../support/world.ts';

const [manifest] = services(clusterOf());
const keys = (object) => Object.fromEntries(Object.keys(object).map((key) => [`f:${key}`, {}]));

function applied(edit = () => undefined) {
  const fields = {
    'f:metadata': {
      'f:labels': keys(manifest.metadata.labels),
      'f:annotations': keys(manifest.metadata.annotations),
      'f:ownerReferences': { 'k:{"uid":"uid"}': {} },
    },
    'f:spec': {
      'f:type': {},
      'f:selector': {},
      'f:ports': { 'k:{"port":5432,"protocol":"TCP"}': { '.': {}, ...keys(manifest.spec.ports[0]) } },
    },
  };
  edit(fields);
  return { ...manifest, ownedFields: JSON.stringify(fields) };
}

test('an object whose fields are all still ours is in force, whatever a webhook made of their values', () => {
  expect(isInForce(manifest, { ...applied(), spec: { type: 'NodePort' } })).toBe(true);
});

test.each([
  ['a field', (fields) => delete fields['f:spec']['f:selector']],
  ['a list item', (fields) => delete fields['f:spec']['f:ports']],
  ['a field of a list item', (fields) => delete Object.values(fields['f:spec']['f:ports'])[0]['f:targetPort']],
  ['a label', (fields) => delete fields['f:metadata']['f:labels']['f:howdah.dev/cluster-uid']],
])('it has drifted once someone else has taken %s', (_, edit) => {
  expect(isInForce(manifest, applied(edit))).toBe(false);
});

test('it is out of date once the manifest changes', () => {
  expect(isInForce(services(clusterOf({ inheritedMetadata: { labels: { a: 'b' } } }))[0], applied())).toBe(false);
});
