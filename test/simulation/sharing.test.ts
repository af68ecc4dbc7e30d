import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ApiError } from '../../src/kube/connection.ts';
import { RENEW_MS } from '../../src/kube/leadership.ts';
import { Lease } from '../../src/kube/lease.ts';
import { ALL_SHARDS } from '../../src/kube/shards.ts';
import { SharedLease } from '../../src/kube/shared-lease.ts';
import { SECOND } from './model/time.ts';
import { Random } from './random.ts';

vi.mock('node:timers/promises', () => ({ setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)) }));

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

beforeEach(() => vi.useFakeTimers({ toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout'] }));
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** Replicas of the operator around one Lease, with no clusters. */
class Replicas {
  all = [];
  lease;
  #started = 0;
  #version = 0;

  constructor(seed) {
    this.random = new Random(`sharing ${seed}`);
    vi.spyOn(Math, 'random').mockImplementation(() => this.random.next());
  }

  start(Kind = SharedLease) {
    const replica = { ending: new AbortController(), working: new Set(), cutUntil: 0, slowUntil: 0 };
    const candidate = { namespace: 'ops', name: 'howdah', identity: `replica-${++this.#started}` };
    replica.lease = new Kind({ json: (call) => this.#send(replica, call) }, candidate, { warn: () => undefined });
    replica.ended = replica.lease.run(replica.ending.signal, async (shards) => {
      replica.working.add(shards);
      const earlier = [...replica.working].filter((each) => each !== shards);
      await sleep(this.random.between(0, 4 * SECOND));
      for (const each of earlier) replica.working.delete(each);
    });
    this.all.push(replica);
    return replica;
  }

  kill(replica) {
    replica.ending.abort();
    replica.cutUntil = Infinity;
    this.all = this.all.filter((each) => each !== replica);
  }

  stop(replica) {
    replica.ending.abort();
    this.all = this.all.filter((each) => each !== replica);
    replica.ended.then(() => replica.lease.release()).catch(() => undefined);
  }

  /** Checks all the while that no shard is in two hands. */
  async wait(seconds) {
    for (let waited = 0; waited < seconds * SECOND; waited += 100) {
      await vi.advanceTimersByTimeAsync(100);
      const trusted = this.all.filter(({ lease }) => lease.shards.size > 0);
      const inHand = trusted.flatMap(({ lease, working }) => [
        ...new Set([lease.shards, ...working].flatMap((shards) => [...shards])),
      ]);
      if (new Set(inHand).size < inHand.length)
        throw new Error(`A shard has two operators after ${performance.now()} ms`);
    }
  }

  get shares() {
    return this.all.map(({ lease }) => lease.shards.size);
  }

  get held() {
    return this.shares.reduce((sum, share) => sum + share, 0);
  }

  async #send(replica, { method, body }) {
    const travel = async () => {
      await sleep(this.random.between(1, Date.now() < replica.slowUntil ? 2 * SECOND : 20));
      if (Date.now() < replica.cutUntil) throw new Error('no route');
    };
    await travel();
    if (method !== 'GET') {
      if (body.metadata.resourceVersion !== this.lease?.metadata.resourceVersion)
        throw new ApiError(409, 'it has changed');
      this.lease = { ...body, metadata: { ...body.metadata, resourceVersion: `${++this.#version}` } };
    }
    const answer = this.lease;
    await travel();
    if (!answer) throw new ApiError(404, 'there is none');
    return answer;
  }
}

async function threeThatShare(seed = 0) {
  const replicas = new Replicas(seed);
  for (let count = 0; count < 3; count++) replicas.start();
  await replicas.wait(30);
  return replicas;
}

test('replicas that start together each take about a third, and none ever holds it all', async () => {
  const replicas = new Replicas(0);
  for (let count = 0; count < 3; count++) replicas.start();
  for (let second = 0; second < 30; second++) {
    await replicas.wait(1);
    expect(Math.max(...replicas.shares)).toBeLessThan(110);
  }
  expect(replicas.held).toBe(ALL_SHARDS.size);
});

test.each([
  ['dies', 'kill', 20],
  ['shuts down', 'stop', 5],
])('when one %s, the others take its shards and keep their own', async (_, end, seconds) => {
  const replicas = await threeThatShare();
  const [first, second] = replicas.all;
  const before = [...second.lease.shards];
  replicas[end](first);
  await replicas.wait(seconds);
  expect(replicas.held).toBe(ALL_SHARDS.size);
  expect([...second.lease.shards]).toEqual(expect.arrayContaining(before));
});

test('after an outage of the API server, none takes it all', async () => {
  const replicas = await threeThatShare();
  for (const each of replicas.all) each.cutUntil = Date.now() + 40 * SECOND;
  for (let second = 0; second < 60; second++) {
    await replicas.wait(1);
    expect(Math.max(...replicas.shares)).toBeLessThan(110);
  }
  expect(replicas.held).toBe(ALL_SHARDS.size);
});

test('a replica that does not share waits for those that do, and they wait for it', async () => {
  const replicas = await threeThatShare();
  const sole = replicas.start(Lease);
  await replicas.wait(30);
  expect(sole.lease.shards.size).toBe(0);
  for (const each of replicas.all.slice(0, 3)) replicas.stop(each);
  await replicas.wait(5);
  replicas.start();
  await replicas.wait(30);
  expect(replicas.shares).toEqual([ALL_SHARDS.size, 0]);
  replicas.stop(sole);
  await replicas.wait(10);
  expect(replicas.shares).toEqual([ALL_SHARDS.size]);
});

test('replicas that share let go as soon as they find the Lease in the hands of one that does not', async () => {
  const replicas = await threeThatShare();
  replicas.lease = undefined;
  replicas.start(Lease);
  await vi.advanceTimersByTimeAsync(RENEW_MS + SECOND);
  expect(replicas.shares).toEqual([0, 0, 0, ALL_SHARDS.size]);
});

test.each([1, 2, 3, 4])('no shard has two operators whatever strikes, with seed %i', async (seed) => {
  const replicas = await threeThatShare(seed);
  const { random } = replicas;
  const lasting = () => Date.now() + random.between(SECOND, 30 * SECOND);
  const faults = [
    (one) => replicas.kill(one),
    (one) => replicas.stop(one),
    (one) => (one.cutUntil = lasting()),
    (one) => (one.slowUntil = lasting()),
    () => replicas.start(),
    () => (replicas.lease = undefined),
  ];
  for (let count = 0; count < 60; count++) {
    if (replicas.all.length < 2) replicas.start();
    random.pick(faults)(random.pick(replicas.all));
    await replicas.wait(random.between(0, 12));
  }
  replicas.start();
  await replicas.wait(75);
  expect(replicas.held).toBe(ALL_SHARDS.size);
});
