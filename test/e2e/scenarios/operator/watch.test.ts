import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import { Connection } from '../../../../src/kube/connection.ts';
import { Informer } from '../../../../src/kube/informer.ts';
import { api, eventually, remove, throughout } from '../../support/kube.ts';
import { scaleOperator } from '../../support/operator.ts';
import { startProxy } from '../../support/proxy.ts';
import { test } from '../../support/sandbox.ts';

test('a watch pages, and survives a reset, an error, expiry and silence', async ({ namespace }) => {
  const make = (name) =>
    api.json({
      method: 'POST',
      path: `/api/v1/namespaces/${namespace}/configmaps`,
      body: { metadata: { name, labels: { watched: 'yes' } } },
    });
  for (let batch = 0; batch < 51; batch++)
    await Promise.all(Array.from({ length: 10 }, (_, index) => make(`page-${batch}-${index}`)));
  const proxy = await startProxy();
  const config = new KubeConfig();
  config.loadFromString(proxy.kubeconfig);
  const held = new Set();
  const listener = {
    changed: (before, after) => (after ? held.add(after.metadata.name) : held.delete(before.metadata.name)),
    currencyChanged: () => undefined,
  };
  const informer = new Informer(
    new Connection(config),
    { kind: 'ConfigMap', namespace, labelSelector: 'watched' },
    listener,
    2,
  );
  const stop = new AbortController();
  const running = informer.run(stop.signal, pino({ level: 'silent' }));
  onTestFinished(async () => {
    stop.abort();
    await running;
    proxy.close();
  });
  await eventually(() => expect(held.size).toBe(510));

  const onNextWatch = (answer) => {
    proxy.intercept = (request, response) => {
      if (!request.url.includes('watch=true')) return false;
      proxy.intercept = () => false;
      answer(response);
      return true;
    };
  };
  const faults = {
    reset: () => proxy.open.forEach(({ response }) => response.destroy()),
    silence: () => proxy.open.forEach((exchange) => Object.assign(exchange, { muted: true })),
    error: () => onNextWatch((response) => response.writeHead(500).end('no')),
    expiry: () =>
      onNextWatch((response) =>
        response.end(`${JSON.stringify({ type: 'ERROR', object: { code: 410, message: 'too old' } })}\n`),
      ),
  };
  const lists = () => proxy.requests.filter((request) => request.includes('limit=')).length;
  for (const [index, [name, strike]] of Object.entries(faults).entries()) {
    await eventually(() => expect([...proxy.open].filter(({ url }) => url.includes('watch=true'))).toHaveLength(1));
    const before = lists();
    strike();
    await make(name);
    await remove('ConfigMap', namespace, `page-0-${index}`);
    await eventually(() => {
      expect(lists(), name).toBeGreaterThan(before);
      expect([held.has(name), held.has(`page-0-${index}`), informer.current]).toEqual([true, false, true]);
    });
  }
});

test('while Secrets cannot be read, nothing is changed', async ({ namespace, create }) => {
  const db = await create({ instances: 1 });
  await db.ready();
  const [pods, secret] = [await db.incarnations(), await db.secret()];
  await scaleOperator(0);
  const proxy = await startProxy();
  const directory = mkdtempSync(join(tmpdir(), 'howdah-'));
  writeFileSync(join(directory, 'kubeconfig'), proxy.kubeconfig);
  const secretRequests = () => proxy.requests.filter((request) => request.includes('/secrets'));
  const writes = () => proxy.requests.filter((request) => !request.startsWith('GET') && !request.includes('/leases'));

  proxy.intercept = (request) => request.url.includes('/secrets');
  const settings = JSON.stringify({ namespaces: [namespace] });
  const env = { ...process.env, KUBECONFIG: join(directory, 'kubeconfig') };
  const operator = spawn('howdah', ['operator', '--port=0', `--settings=${settings}`], { env, stdio: 'ignore' });
  try {
    // The first list times out, and another is sent.
    await eventually(() => expect(secretRequests().length).toBeGreaterThan(1));
    expect(writes()).toEqual([]);

    // Now the watch works and single reads fail, just when a Secret looks absent.
    proxy.intercept = (request, response) =>
      request.url.includes('/secrets/') && !!response.writeHead(504).end('timeout');
    await api.json({
      method: 'PATCH',
      path: `/api/v1/namespaces/${namespace}/secrets/db-role-app`,
      contentType: 'application/merge-patch+json',
      body: { metadata: { labels: { 'howdah.dev/cluster': null } } },
    });
    await db.shows({ Available: 'True', Ready: 'False', step: expect.stringContaining('504') });
    await throughout(2, () => expect(writes().filter((request) => !/\/(status|events)$/.test(request))).toEqual([]));

    proxy.intercept = () => false;
    await eventually(async () => expect(await db.children('Secret')).toHaveLength(3));
  } finally {
    operator.kill('SIGTERM');
    expect(await once(operator, 'exit')).toEqual([0, null]);
    proxy.close();
    rmSync(directory, { recursive: true });
    await scaleOperator(1);
  }
  await db.ready();
  expect([await db.incarnations(), await db.secret()]).toEqual([pods, secret]);
});
