import { expect, test } from 'vitest';
import { groupOf } from '../../src/api/postgres/groups.ts';
import { templateHash } from '../../src/builders/common/pod-intent.ts';
import { podIntent } from '../../src/builders/postgres/pods/pod-intent.ts';
import { clusterOf } from '../support/world.ts';

const intentOf = (spec, settings) => {
  const cluster = clusterOf(spec, { settings });
  return podIntent(cluster, groupOf(cluster, 'db-1'));
};
const hashOf = (spec, settings) => templateHash(intentOf(spec, settings));
const full = {
  image: 'example.org/postgres:17',
  resources: { requests: { cpu: '500m' }, limits: { memory: '1Gi' } },
  antiAffinity: { policy: 'required' },
  podTemplate: { spec: { nodeSelector: { disk: 'fast' } } },
};

test('the hash is the same in every release, since a new one restarts every database', () => {
  expect([hashOf({}), hashOf(full, { defaultPriorityClass: 'high' })]).toEqual([
    'de2c16641aec18b3',
    'ab8cbc55808ef41b',
  ]);
});

test.each([
  { resources: {} },
  { resources: { requests: {}, limits: {} } },
  { resources: { requests: { memory: '0.5Gi', cpu: 0.1 } } },
  { podTemplate: { metadata: { labels: {} }, spec: { tolerations: [] } } },
  { antiAffinity: { policy: 'preferred' }, image: 'postgres:17' },
  { port: 1, instances: 5, parameters: { work_mem: '1MB' }, inheritedMetadata: { labels: { a: 'b' } } },
])('%j restarts nothing', (spec) => {
  expect(hashOf(spec)).toBe(hashOf({}));
});

test.each(Object.entries(full))('a change of %s restarts pods', (field, value) => {
  expect(hashOf({ [field]: value })).not.toBe(hashOf({}));
});

test.each([
  ['postgres:17', 'mirror.example.org/x/postgres:17'],
  ['team/postgres:17', 'mirror.example.org/x/team/postgres:17'],
  ['example.org:5000/team/postgres@sha256:00', 'mirror.example.org/x/team/postgres@sha256:00'],
  ['localhost/postgres', 'mirror.example.org/x/postgres'],
])('the registry override turns %s into %s', (image, expected) => {
  expect(intentOf({ image }, { imageRegistry: 'mirror.example.org/x/' }).image).toBe(expected);
});

test('a minimum raises a low limit, even one from the template, and sets none that was not there', () => {
  const podTemplate = { spec: { containers: [{ name: 'postgres', resources: { limits: { memory: '64Mi' } } }] } };
  const settings = { minimumLimits: { memory: '1Gi', cpu: 1 } };
  expect(intentOf({ podTemplate }, settings).resources.limits).toEqual({ memory: '1Gi' });
});
