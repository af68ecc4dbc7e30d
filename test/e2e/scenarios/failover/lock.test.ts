import { expect } from 'vitest';
import { api, eventually, patch, sleep } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

const LOCK = 'db.patroni-leader';
const ADMISSION = '/apis/admissionregistration.k8s.io/v1';

async function withLockReadOnly(namespace, work) {
  const rule = { apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['configmaps'] };
  const specs = {
    validatingadmissionpolicies: {
      matchConstraints: {
        resourceRules: [{ ...rule, resourceNames: [LOCK] }],
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      },
      validations: [{ expression: 'false' }],
    },
    validatingadmissionpolicybindings: { policyName: namespace, validationActions: ['Deny'] },
  };
  for (const [plural, spec] of Object.entries(specs))
    await api.json({ method: 'POST', path: `${ADMISSION}/${plural}`, body: { metadata: { name: namespace }, spec } });
  try {
    await eventually(() => expect(patch('ConfigMap', namespace, LOCK, {})).rejects.toThrow(/denied request/));
    await work();
  } finally {
    for (const plural of Object.keys(specs))
      await api.json({ method: 'DELETE', path: `${ADMISSION}/${plural}/${namespace}` });
  }
}

test('a primary that can neither renew nor retake a lock that is still its own stays up', async ({
  create,
  startWriter,
}) => {
  const db = await create();
  const { primary } = await db.pair();
  const writer = await startWriter(db);
  const server = () => db.psql(primary, 'SELECT pg_postmaster_start_time(), pg_is_in_recovery()');
  const before = await server();

  // Long enough for the lock to run out, after which Patroni tries to take it anew.
  await withLockReadOnly(db.namespace, () => sleep(32_000));

  expect(await server()).toBe(before);
  await db.shows({ Ready: 'True', primary });
  await writer.progresses();
  expect(await writer.lostRows()).toEqual([]);
});
