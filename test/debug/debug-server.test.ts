import { once } from 'node:events';
import { request } from 'node:http';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { MAX_STREAMS } from '../../src/debug/debug-server.ts';
import { PATIENCE_MS, streamEvents } from '../../src/debug/event-stream.ts';
import { HOSTILE, SECRET, Stage, worlds } from './stage.ts';

let stage;
beforeEach(async () => {
  stage = await new Stage().serve();
});
afterEach(() => {
  vi.useRealTimers();
  return stage.close();
});

async function ask(path, options = {}) {
  const sent = request({ host: '127.0.0.1', port: stage.port, path, agent: false, ...options }).end();
  return (await once(sent, 'response'))[0];
}
const read = async (path) => JSON.parse(await text(await ask(path)));
const watch = (path) => ask(path, { headers: { accept: 'text/event-stream' } });

test('it listens on the loopback alone', () => {
  expect(stage.server.address().address).toBe('127.0.0.1');
});

test.each([
  ['localhost', 200],
  ['localhost:41234', 200],
  ['127.0.0.1:1', 200],
  ['[::1]:8081', 200],
  ['example.test', 403],
  ['localhost.example.test:8081', 403],
  ['example.test#localhost', 403],
])('the Host %s gets %d', async (host, status) => {
  expect((await ask('/api/clusters', { headers: { host } })).statusCode).toBe(status);
});

test('it is read-only, serves no other file, and lets the page load nothing from outside', async () => {
  for (const method of ['POST', 'PUT', 'PATCH', 'DELETE'])
    expect((await ask('/api/clusters', { method })).statusCode).toBe(405);
  for (const path of ['/../howdah.mjs', '/api/clusters/shop', '/api/clusters/shop/%zz', '//', '/constructor'])
    expect((await ask(path)).statusCode, path).toBe(404);
  expect((await ask('/api/chart')).headers['content-security-policy']).toMatch(/^default-src 'none'(?!.*unsafe)/);
});

test('it serves each cluster, and nothing of its manifests or Secrets', async () => {
  const db = stage.add('shop/db', worlds.restarting);
  expect(JSON.stringify(db.actor.getSnapshot().context.decisions)).toContain(SECRET);
  const [fleet, cluster] = [await read('/api/clusters'), await read('/api/clusters/shop/db')];
  expect(fleet).toMatchObject({
    leading: true,
    clusters: [{ namespace: 'shop', name: 'db', state: 'Updating', primary: 'db-1', ready: 3, lagBytes: 49_000 }],
  });
  expect(cluster.moment.members.map(({ streamsFrom }) => streamsFrom)).toEqual([undefined, 'db-1', 'db-1']);
  expect(JSON.stringify([fleet, cluster])).not.toMatch(new RegExp(`${SECRET}|db\\.tls|metadata`));
});

test('it serves one entry of a timeline, and refuses an id that names none', async () => {
  const [{ id }] = stage.add('shop/db', worlds.running).entries();
  expect(await read(`/api/clusters/shop/db/timeline/${id}`)).toMatchObject({ id, moment: { state: 'Running' } });
  for (const path of ['shop/db/timeline/1', 'shop/db/timeline/x', 'shop/db/timeline/', `shop/other/timeline/${id}`])
    expect((await ask(`/api/clusters/${path}`)).statusCode, path).toBe(404);
});

test('a replica that does not lead says so', async () => {
  stage.leading = false;
  expect(await read('/api/clusters')).toMatchObject({ leading: false, clusters: [] });
  expect(await text(await ask('/api/clusters/shop/db'))).toMatch(/not the leader/);
});

test("users' text cannot end an event", async () => {
  stage.add('shop/db', worlds.running, { repairing: [{ rule: 'rule', reason: HOSTILE }] });
  const [event] = await once(await watch('/api/clusters'), 'data');
  expect(JSON.parse(/^data: (.*)\n\n$/.exec(event)[1]).put[0][1].step).toBe(HOSTILE);
});

test('only so many may watch, and one that leaves makes room', async () => {
  const streams = await Promise.all(Array.from({ length: MAX_STREAMS }, () => watch('/api/clusters')));
  expect((await watch('/api/clusters')).statusCode).toBe(503);
  streams[0].destroy();
  await expect.poll(async () => (await watch('/api/clusters')).statusCode, { timeout: 30_000 }).toBe(200);
});

test('nothing is queued for a slow client: it catches up in one patch, or is cut off', () => {
  vi.useFakeTimers();
  const [patches, unread] = [[], []];
  const client = new Writable({
    highWaterMark: 1,
    write(chunk, _, done) {
      patches.push(JSON.parse(String(chunk).slice('data: '.length)));
      unread.push(done);
    },
  });
  const items = () => new Map(Object.entries({ same: 0, [Date.now()]: 1 }));
  streamEvents(client, { everyMs: 100, operator: () => ({ leading: true, now: Date.now() }), items }, vi.fn());
  const held = client.writableLength;
  vi.advanceTimersByTime(PATIENCE_MS / 2);
  expect(client.writableLength).toBe(held);

  unread.pop()();
  vi.advanceTimersByTime(100);
  expect(patches).toHaveLength(2);
  expect(patches[1]).toMatchObject({ put: [[String(Date.now()), 1]], drop: [String(patches[0].operator.now)] });
  vi.advanceTimersByTime(PATIENCE_MS + 100);
  expect(client.destroyed).toBe(true);
});
