import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import { api, eventually, patch, remove, throughout } from '../../support/kube.ts';
import { SHARD } from '../../support/operator.ts';
import { Connection, Informer, isProgress, isRenewal } from '../../support/product.ts';
import { startProxy } from '../../support/proxy.ts';
import { sharing, test } from '../../support/sandbox.ts';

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

const inTurn = sharing(({ create }) => create({ instances: 1 }));

test('case 61: after a 429, nothing is sent until Retry-After has passed', async () => {
  const proxy = await startProxy();
  onTestFinished(() => proxy.close());
  const config = new KubeConfig();
  config.loadFromString(proxy.kubeconfig);
  const [connection, times] = [new Connection(config), []];
  proxy.intercept = (_, response) =>
    times.push(Date.now()) === 1 && !!response.writeHead(429, { 'retry-after': '2' }).end();
  await expect(connection.json({ path: '/version' })).rejects.toMatchObject({ status: 429 });
  await connection.json({ path: '/version' });
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(2000);
});

inTurn('the operator knows what Patroni writes in every loop of a busy database', async ({ db, namespace }) => {
  const [known, ending] = [new Set(), new AbortController()];
  for (const [kind, isHeartbeat] of Object.entries({ Pod: isProgress, ConfigMap: isRenewal })) {
    const changed = (before, after) => before && after && isHeartbeat(before, after) && known.add(after.metadata.name);
    void new Informer(api, { kind, namespace }, { changed, currencyChanged: () => undefined }).run(
      ending.signal,
      pino(),
    );
  }
  await eventually(async () => {
    await db.psql('db-1', 'CHECKPOINT');
    expect([...known]).toEqual(expect.arrayContaining(['db-1-0', 'db.patroni-leader']));
  }).finally(() => ending.abort());
});

inTurn('while Secrets cannot be read, nothing is changed', async ({ db, namespace }) => {
  const [pods, secret] = [await db.incarnations(), await db.secret()];
  const handTo = (shard) => patch('PostgresCluster', namespace, 'db', { metadata: { labels: { [SHARD]: shard } } });
  await handTo(namespace);
  const proxy = await startProxy();
  const directory = mkdtempSync(join(tmpdir(), 'howdah-'));
  writeFileSync(join(directory, 'kubeconfig'), proxy.kubeconfig);
  const secretRequests = () => proxy.requests.filter((request) => /\/secrets.*howdah\.dev%2Fcluster/.test(request));
  const writes = () => proxy.requests.filter((request) => !request.startsWith('GET') && !request.includes('/leases'));

  proxy.intercept = (request) => request.url.includes('/secrets');
  const settings = JSON.stringify({ namespaces: [namespace], clusterLabels: { [SHARD]: namespace } });
  const env = { ...process.env, KUBECONFIG: join(directory, 'kubeconfig') };
  const operator = spawn(
    'howdah',
    ['operator', '--port=0', '--debug-port=0', `--lease-namespace=${namespace}`, `--settings=${settings}`],
    { env, stdio: 'ignore' },
  );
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
    await handTo(null);
  }
  await db.ready();
  expect([await db.incarnations(), await db.secret()]).toEqual([pods, secret]);
});
