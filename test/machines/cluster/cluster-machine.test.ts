import { expect, onTestFinished, test, vi } from 'vitest';
import { createActor, SimulatedClock } from 'xstate';
import { clusterMachine } from '../../../src/machines/cluster/cluster-machine.ts';
import { allow, defineStep } from '../../../src/machines/cluster/define-step.ts';
import { defineGuard } from '../../../src/machines/cluster/guard.ts';
import { stepState } from '../../../src/machines/cluster/step-state.ts';

const MINUTE = 60_000;
const act = (type) => [{ rule: 'rule', reason: 'because', command: { type, subject: 'it' } }];

const fact = (name) => defineGuard(name, ({ observation }) => observation.facts.has(name));
const step = (name, region, type, more) => defineStep({ name, region, rules: [allow({}, { type })], ...more });
const job = (name) => ({ isWanted: fact(name), chart: stepState(step(name, 'lifecycle', 'Work')) });
const repairing = step('repairing', 'lifecycle', 'Repair');
const stopping = step('stopping', 'lifecycle', 'RemoveResource', { deadline: { afterMs: 45_000 } });

/** An engine with no database. */
const machine = clusterMachine({
  isServing: fact('serving'),
  isEstablished: fact('established'),
  isComplete: fact('complete'),
  isBlocked: fact('blocked'),
  isQuiet: fact('quiet'),
  isSettled: fact('settled'),
  repairing,
  creating: stepState(repairing),
  restoring: job('restoring'),
  rebuilding: job('rebuilding'),
  updating: job('updating'),
  paused: stepState(step('paused', 'lifecycle', 'Pause')),
  deleting: {
    initial: 'stopping',
    states: {
      stopping: stepState(stopping, { onDone: 'releasing', onDeadline: 'releasing' }),
      releasing: stepState(step('releasing', 'lifecycle', 'SetFinalizer')),
    },
  },
  beforeLifecycle: {
    upkeep: { working: stepState(step('upkeep', 'upkeep', 'EnsureResource')) },
    routing: { working: stepState(step('routing', 'routing', 'EnsureService')) },
  },
  afterLifecycle: { checking: { working: stepState(step('checking', 'checking', 'Probe')) } },
  reporting: step('reporting', 'reporting', 'WriteStatus'),
});

/** The chart alone, with rules and actors that the test writes. */
function start(facts = [], rules = {}) {
  const clock = new SimulatedClock();
  const chart = { facts: new Set(facts), rules, current: true, tasks: [], looks: [], deadline: Infinity };
  const ports = {
    observe() {
      const { current, facts: found } = chart;
      const nextDeadline = { at: chart.deadline > clock.now() ? chart.deadline : Infinity };
      chart.looks.push(clock.now());
      const metadata = { generation: 1, deletionTimestamp: found.has('deleting') };
      return {
        now: clock.now(),
        current,
        nextDeadline,
        facts: found,
        pause: found.has('paused'),
        resource: { metadata },
      };
    },
    runRules: ({ name }) => chart.rules[name] ?? [],
    runCommand: (task, signal) =>
      new Promise((finish) => chart.tasks.push({ type: task.command.type, signal, finish })),
  };
  const actor = createActor(machine, { input: ports, clock }).start();
  return Object.assign(chart, {
    state: () => actor.getSnapshot().context.state,
    value: () => actor.getSnapshot().value,
    decisions: () => actor.getSnapshot().context.decisions,
    wait: (ms) => clock.increment(ms),
    become(...now) {
      chart.facts = new Set(now);
      actor.send({ type: 'CHANGED' });
    },
  });
}

test('it goes from Creating to Running, and to Deleting from anywhere', () => {
  const chart = start();
  expect(chart.state()).toBe('Creating');
  chart.become('serving', 'complete');
  expect(chart.state()).toBe('Running');
  for (const each of [chart, start(), start(['blocked'])]) {
    each.become('deleting', 'blocked');
    expect(each.state()).toBe('Deleting');
  }
});

test('after a restart it resumes from what it observes', () => {
  expect([['established'], ['deleting'], ['blocked']].map((facts) => start(facts).state())).toEqual([
    'Running',
    'Deleting',
    'Failed',
  ]);
});

test('a quiet cluster is looked at every 15 s, and at its next deadline', () => {
  const chart = start(['established']);
  chart.deadline = 42_000;
  chart.become('established', 'serving', 'quiet');
  for (let second = 0; second < 41; second++) chart.wait(1000);
  chart.facts.delete('quiet');
  for (let second = 0; second < 10; second++) chart.wait(1000);
  expect(chart.looks.filter(Boolean)).toEqual([15_000, 30_000, 42_000, 47_000]);
});

test('a settled cluster is looked at for its next deadline, or after an hour', () => {
  const chart = start(['established']);
  chart.deadline = 7 * MINUTE;
  chart.become('established', 'serving', 'quiet', 'settled');
  for (let minute = 0; minute < 100; minute++) chart.wait(MINUTE);
  expect(chart.looks.filter(Boolean)).toEqual([7 * MINUTE, 67 * MINUTE]);
});

test('Failed is left without help once its cause is gone', () => {
  const chart = start(['blocked']);
  chart.become();
  expect(chart.state()).toBe('Creating');
});

test.each([
  [[], 10],
  [['established'], 2],
])('with no primary, a cluster that is %j fails after %d minutes, and recovers with one', (facts, minutes) => {
  const chart = start(facts);
  chart.wait(minutes * MINUTE - 1);
  expect(chart.state()).not.toBe('Failed');
  chart.wait(1);
  expect(chart.state()).toBe('Failed');
  chart.become('established', 'serving');
  expect(chart.state()).toBe('Running');
});

test.each([
  [0, 30_000],
  [0.75, 37_500],
])('by a chance of %d, an actor that hangs is aborted after %i ms, and holds up no other region', (chance, afterMs) => {
  const random = vi.spyOn(Math, 'random').mockReturnValue(chance);
  onTestFinished(() => random.mockRestore());
  const chart = start([], { upkeep: act('EnsureResource'), routing: act('EnsureService') });
  expect(chart.tasks.map(({ type }) => type)).toEqual(['EnsureResource', 'EnsureService']);
  chart.wait(afterMs - 1);
  expect(chart.tasks[0].signal.aborted).toBe(false);
  chart.wait(1);
  expect(chart.tasks[0].signal.aborted).toBe(true);
  expect(chart.value().upkeep).toEqual({ working: 'backingOff' });
  chart.wait(250);
  expect(chart.tasks).toHaveLength(4);
});

test('a deletion aborts repairs, and does not wait for ever for pods to stop', () => {
  const chart = start([], {
    upkeep: act('EnsureResource'),
    stopping: [{ rule: 'rule', reason: 'a pod' }],
    releasing: act('SetFinalizer'),
  });
  chart.become('deleting');
  expect(chart.tasks[0].signal.aborted).toBe(true);
  expect(chart.value().lifecycle).toEqual({ Deleting: { stopping: 'waiting' } });
  chart.wait(45_000);
  expect(chart.tasks.map(({ type }) => type)).toEqual(['EnsureResource', 'SetFinalizer']);
});

test('while a watch is broken it does nothing', () => {
  const chart = start();
  Object.assign(chart, { current: false, rules: { upkeep: act('EnsureResource') } });
  chart.become();
  chart.wait(MINUTE);
  expect(chart.tasks).toEqual([]);
  expect(chart.value().routing).toEqual({ working: 'cacheIsStale' });
  chart.current = true;
  chart.become();
  expect(chart.tasks).toHaveLength(1);
});

test('a region that waits follows every change of its decision, and still wakes on time', () => {
  const wait = (reason, until) => [{ rule: 'rule', reason, until }];
  const chart = start([], { checking: wait('first', 4000) });
  for (const [reason, until] of [
    ['first', 4000],
    ['second', 4000],
    ['second', 2000],
    ['second', 2000],
  ]) {
    chart.rules.checking = wait(reason, until);
    chart.wait(100);
    chart.become();
    expect(chart.decisions().checking).toMatchObject({ reason, until });
  }
  chart.rules.checking = act('Probe');
  chart.wait(1599);
  expect(chart.tasks).toEqual([]);
  chart.wait(1);
  expect(chart.tasks.map(({ type }) => type)).toEqual(['Probe']);
});

test('a command runs only in a step that allows it', () => {
  expect(start([], { routing: act('RestartInstance') }).tasks).toEqual([]);
});

test('a job gives way to those before it, and to a pause', () => {
  const [chart, facts] = [start(['established']), ['established']];
  const states = ['updating', 'rebuilding', 'restoring', 'paused'].map((next) => {
    facts.push(next);
    chart.become(...facts);
    return chart.state();
  });
  expect(states).toEqual(['Updating', 'Rebuilding', 'Restoring', 'Paused']);
});
