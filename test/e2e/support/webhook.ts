import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { expect } from 'vitest';
import { api, apply, eventually, kubectl } from './kube.ts';
import { createCA, issue } from './product.ts';

/** A real mutating webhook for one namespace, with a JSON patch for each StatefulSet or Pod. */
export async function withWebhook(namespace, patches, during) {
  const ca = await createCA('webhook', Date.now());
  const { certificate, key } = await issue(ca, 'localhost', Date.now(), ['localhost']);
  let calls = 0;
  const server = createServer({ cert: certificate, key }, (request, response) => {
    void json(request).then(({ apiVersion, kind, request: { uid, object } }) => {
      calls++;
      const patch = Buffer.from(JSON.stringify(patches[object.kind] ?? [])).toString('base64');
      response.setHeader('content-type', 'application/json');
      response.end(
        JSON.stringify({ apiVersion, kind, response: { uid, allowed: true, patchType: 'JSONPatch', patch } }),
      );
    });
  });
  // The tests run in the control plane's network namespace, so the API server shares this loopback.
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'rewrite.example.org',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        clientConfig: {
          url: `https://localhost:${server.address().port}/`,
          caBundle: Buffer.from(ca.certificate).toString('base64'),
        },
        rules: [
          { apiGroups: ['apps'], apiVersions: ['v1'], resources: ['statefulsets'], operations: ['CREATE', 'UPDATE'] },
          { apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] },
        ],
      },
    ],
  });
  try {
    await eventually(async () => {
      const probe = {
        method: 'POST',
        path: `/apis/apps/v1/namespaces/${namespace}/statefulsets`,
        query: { dryRun: 'All' },
      };
      await api.json({ ...probe, body: { metadata: { name: 'probe' } } }).catch(() => undefined);
      expect(calls).toBeGreaterThan(0);
    });
    await during();
  } finally {
    await kubectl('delete', 'mutatingwebhookconfiguration', namespace);
    server.close();
    server.closeAllConnections();
  }
}

/** It rewrites a field of each StatefulSet, and adds one to each pod. */
export function withRewritingWebhook(namespace, during) {
  const patches = {
    StatefulSet: [{ op: 'add', path: '/spec/template/spec/terminationGracePeriodSeconds', value: 77 }],
    Pod: [{ op: 'add', path: '/spec/containers/0/env/-', value: { name: 'INJECTED', value: 'yes' } }],
  };
  return withWebhook(namespace, patches, during);
}
