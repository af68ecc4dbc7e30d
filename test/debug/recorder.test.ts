import { expect, test } from 'vitest';
import { Timeline } from '../../src/debug/timeline.ts';
import { postgres } from '../../src/engines/postgres.ts';
import { Stage, worlds } from './stage.ts';

const act = (type) => [{ rule: 'rule', reason: 'because', command: { type, subject: 'it' } }];
const titles = (db) => db.entries().map(({ title }) => title.replace(/.*\./, ''));

test('it records an update in order, with the chart and the deadlines of each moment', async () => {
  const db = new Stage().add('shop/db', worlds.running);
  await db.become(worlds.restarting);
  await db.become(worlds.awaiting);
  await db.become(worlds.paused);
  expect(titles(db)).toEqual([
    'serving',
    'restartingReplica',
    'EnsureResource',
    'awaitingReturn',
    'awaitMembers',
    'reconcile',
  ]);
  const [, { moment, from, durationMs }, command] = db.entries();
  expect([from, durationMs]).toEqual(['lifecycle.Running.serving', expect.any(Number)]);
  expect(command.result).toBe('interrupted');
  expect(moment.active).toContain('lifecycle.Updating.rollingUpdate.restartingReplica.EnsureResource');
  expect(moment.taken.map((id) => postgres.graph.edges.find((edge) => edge.id === id).target)).toEqual([
    'lifecycle.Updating',
    'lifecycle.Updating.rollingUpdate.restartingReplica',
  ]);
  const deadline = moment.timers.find(({ name }) => name === 'deadline');
  expect(deadline.node).toBe('lifecycle.Updating.rollingUpdate.restartingReplica');
  expect(deadline.until - deadline.from).toBe(300_000);
});

test('looking again, probing and writing status leave no entry, unless they fail', async () => {
  const db = new Stage().add('shop/db', worlds.running, { checking: act('Probe'), reporting: act('WriteStatus') });
  for (let round = 0; round < 3; round++) {
    db.wait(2000);
    await db.become(worlds.running);
    await db.finish();
  }
  expect(titles(db)).toEqual(['serving']);
  db.steps.reporting = [];
  await db.finish({ result: 'error', reason: 'no answer' });
  expect(db.entries()[1]).toMatchObject({ title: 'Probe', error: 'no answer' });
});

test('a command that keeps failing is one entry', async () => {
  const db = new Stage().add('shop/db', worlds.running, { applyingSpec: act('EnsureResource') });
  for (let round = 0; round < 4; round++) {
    db.wait(2000);
    await db.finish({ result: 'error', reason: `refused after ${round} ms` });
  }
  expect(db.entries()).toMatchObject([{ kind: 'transition' }, { times: 4, error: 'refused after 3 ms' }]);
});

test('the timeline is bounded, and commands do not push transitions out', () => {
  const timeline = new Timeline(() => 10);
  timeline.add({ kind: 'transition', title: 'kept', at: 0 });
  for (let at = 0; at < 100; at++) timeline.add({ kind: 'command', title: `command ${at}`, at });
  expect(timeline.entries).toHaveLength(10);
  expect([timeline.entries[0].title, timeline.entries[9].title]).toEqual(['kept', 'command 99']);
  for (let at = 0; at < 100; at++) timeline.add({ kind: 'transition', title: 'later', at });
  expect(timeline.entries).toHaveLength(10);
});

test('an entry that was asked for outlasts its repeats and a full timeline, within a bound', () => {
  const timeline = new Timeline(() => 20);
  const happen = (title, at) => {
    const id = timeline.add({ kind: 'command', title, at });
    timeline.end(id, at);
    return id;
  };
  const [shared, unshared] = [happen('again', 1), happen('again', 2)];
  expect(timeline.entries).toMatchObject([{ id: unshared, times: 2 }]);
  expect(timeline.linkTo(shared).at).toBe(1);
  const once = happen('once', 3);
  timeline.linkTo(once);
  for (let at = 10; at < 100; at++) happen('again', at);
  for (let at = 100; at < 200; at++) happen(`other ${at}`, at);
  expect([shared, unshared, once].map((id) => timeline.linkTo(id)?.at)).toEqual([1, undefined, 3]);

  const all = Array.from({ length: 100 }, (_, index) => timeline.linkTo(happen('again', 200 + index)).id);
  expect(all.filter((id) => timeline.linkTo(id))).toEqual(all.slice(-6));
});

test('a fault in the recorder leaves the machine running', async () => {
  const stage = new Stage();
  const db = stage.add('shop/db', worlds.running);
  stage.fleet.recorderFor('shop/db', 'uid').timeline.add = () => expect.fail('broken');
  await db.become(worlds.paused);
  expect(db.actor.getSnapshot()).toMatchObject({ status: 'active', context: { state: 'Paused' } });
});

test('a timeline outlives a crash of its machine, but not its cluster', () => {
  const stage = new Stage();
  stage.add('shop/db', worlds.running).actor.stop();
  stage.fleet.crashed('shop/db');
  expect(stage.fleet.rows().get('shop/db').problem.cause).toBe('MachineCrashed');
  expect(titles(stage.add('shop/db', worlds.running))).toContain('The machine crashed');
  expect(stage.fleet.rows().get('shop/db').problem).toBeUndefined();
  expect(stage.fleet.recorderFor('shop/db', 'another uid').timeline.entries).toEqual([]);
});
