import { setMaxListeners } from 'node:events';
import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { labels } from '../../src/api/common/names.ts';
import { POSTGRES } from '../../src/api/postgres/names.ts';
import { Cache } from '../../src/kube/cache.ts';
import { NO_SHARDS, shardOf } from '../../src/kube/shards.ts';

const secretOf = (cluster, resourceVersion = '1') => ({
  kind: 'Secret',
  metadata: { namespace: 'shop', name: cluster, resourceVersion, labels: { [labels.cluster]: cluster } },
});
const shardsOf = (...clusters) => new Set(clusters.map((name) => shardOf(`shop/${name}`)));

async function start() {
  const api = { secrets: ['a', 'b', 'c'].map((name) => secretOf(name)), listing: Promise.resolve(), watch: undefined };
  const connection = {
    async json({ path }) {
      const items = path.endsWith('/secrets') ? api.secrets : [];
      if (items.length > 0) await api.listing;
      return { metadata: { resourceVersion: '5' }, items };
    },
    open({ path }) {
      const stream = new PassThrough();
      if (path.endsWith('/secrets')) api.watch = stream;
      return Promise.resolve(stream);
    },
  };
  const [cache, ending] = [new Cache(connection, [], [POSTGRES]), new AbortController()];
  setMaxListeners(0, ending.signal);
  onTestFinished(() => ending.abort());
  cache.keepOnly(NO_SHARDS);
  void cache.run(ending.signal, console);
  cache.keepOnly(shardsOf('a'));
  await vi.waitUntil(() => cache.isCurrent('shop/a') && api.watch);
  return { cache, api };
}

test('it holds nothing of other shards, from a list or from a watch', async () => {
  const { cache, api } = await start();
  const told = [];
  cache.onChange = (key) => told.push(key);
  for (const object of [secretOf('b', '6'), secretOf('a', '7')])
    api.watch.write(`${JSON.stringify({ type: 'MODIFIED', object })}\n`);
  await vi.waitUntil(() => told.length > 0);
  expect([cache.clusterKeys(), told, cache.isCurrent('shop/b')]).toEqual([['shop/a'], ['shop/a'], false]);
});

test('a shard that it gains is current only once every kind is listed, and the others stay current', async () => {
  const { cache, api } = await start();
  let finish;
  api.listing = new Promise((resolve) => (finish = resolve));
  cache.keepOnly(shardsOf('a', 'b'));
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect([cache.isCurrent('shop/a'), cache.isCurrent('shop/b')]).toEqual([true, false]);

  // While the list is under way.
  cache.keepOnly(shardsOf('b', 'c'));
  expect([cache.clusterKeys(), cache.isCurrent('shop/a')]).toEqual([[], false]);
  finish();
  await vi.waitUntil(() => cache.isCurrent('shop/c'));
  expect(cache.clusterKeys()).toEqual(['shop/b', 'shop/c']);
});

test('the watch goes on during that list, and what it deletes does not come back', async () => {
  const { cache, api } = await start();
  let finish;
  api.listing = new Promise((resolve) => (finish = resolve));
  cache.keepOnly(shardsOf('a', 'b', 'c'));
  await new Promise((resolve) => setTimeout(resolve, 20));
  for (const event of [
    { type: 'DELETED', object: secretOf('b', '6') },
    { type: 'MODIFIED', object: secretOf('a', '7') },
  ])
    api.watch.write(`${JSON.stringify(event)}\n`);
  await vi.waitUntil(() => cache.objectsOf('shop/a')[0].metadata.resourceVersion === '7');
  finish();
  await vi.waitUntil(() => cache.isCurrent('shop/b'));
  expect(cache.clusterKeys()).toEqual(['shop/a', 'shop/c']);
});
