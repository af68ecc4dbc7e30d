import { pino } from 'pino';
import { createActor, SimulatedClock } from 'xstate';
import { serveDebug } from '../../src/debug/debug-server.ts';
import { Fleet } from '../../src/debug/fleet.ts';
import { postgres } from '../../src/engines/postgres.ts';
import { runRules } from '../../src/machines/cluster/define-step.ts';
import { world } from '../support/world.ts';

export const HOSTILE = '<img src=x onerror="document.title=1"></script>\n\ndata: x';
export const SECRET = 'hunter2-in-the-environment';

const status = { firstReadyAt: '2030-01-01T00:00:00Z', systemID: '7' };
const spec = { instances: 3 };
const edited = {
  ...spec,
  podTemplate: { spec: { containers: [{ name: 'postgres', env: [{ name: 'KEY', value: SECRET }] }] } },
};
const old = { madeFrom: spec };
const three = (first = {}, second = {}, third = {}) => ({
  'db-1': { primary: true, member: { xlog_location: 50_000 }, ...first },
  'db-2': { member: { xlog_location: 50_000 }, ...second },
  'db-3': third,
});
const switchover = { from: 'db-1', to: 'db-2', reason: 'its pod has changed', allSynchronous: false };

export const worlds = {
  running: world({ status, spec, instances: three() }),
  restarting: world({ status, spec: edited, instances: three(old, old, old) }),
  awaiting: world({ status, spec: edited, instances: three(old, old, { down: true }) }),
  switching: world({ status: { ...status, switchover }, spec: edited, instances: three(old) }),
  paused: world({ status, spec, instances: three(), metadata: { annotations: { 'howdah.dev/pause': 'true' } } }),
  pausedWithEdit: world({
    status,
    spec: edited,
    instances: three(old, old, old),
    metadata: { annotations: { 'howdah.dev/pause': 'true' } },
  }),
  outsideWindow: world({
    status,
    spec: { ...edited, maintenanceWindows: [{ days: ['Sun'], start: '01:00', end: '03:00', timeZone: 'UTC' }] },
    instances: three(old, old, old),
  }),
  failedOver: world({ status, spec, instances: three({ primary: false }, { primary: true }) }),
  leaderless: world({ status, spec, instances: three({ primary: false, down: true }) }),
};

/** The real chart and the lifecycle's real rules, recorded and served, in worlds that a test sets. */
export class Stage {
  fleet = new Fleet(pino({ level: 'silent' }));
  leading = true;

  /** `rules` stands in for the steps that it names. Commands last until the test ends them. */
  add(key, observation, rules = {}) {
    const recorder = this.fleet.recorderFor(key, 'uid');
    const steps = { applyingSpec: [], routing: [], checking: [], keepingAccess: [], reporting: [], ...rules };
    const clock = new SimulatedClock();
    const running = [];
    const ports = {
      observe: () => ({ ...observation, now: observation.now + clock.now() }),
      runRules: (step, context) => steps[step.name] ?? runRules(step, context),
      runCommand: async (task, signal) => {
        recorder.commandBegan(task);
        const outcome = await new Promise((finish) => {
          running.push(finish);
          signal.addEventListener('abort', () => finish({ result: 'error', reason: 'aborted' }));
        });
        recorder.commandEnded(task, outcome, signal.aborted);
        return outcome;
      },
    };
    const actor = createActor(postgres.machine, { input: ports, clock, inspect: recorder.inspect });
    recorder.follow(actor);
    actor.start();
    const settle = () => new Promise((resolve) => setImmediate(resolve));
    return {
      actor,
      steps,
      entries: () => recorder.timeline.entries,
      wait: (ms) => clock.increment(ms),
      async finish(outcome = { result: 'done' }) {
        for (const finish of running.splice(0)) finish(outcome);
        await settle();
      },
      async become(next) {
        observation = next;
        actor.send({ type: 'CHANGED' });
        await settle();
      },
    };
  }

  async serve(port = 0) {
    const assets = new URL('../../dist/visualizer/', import.meta.url);
    this.server = await serveDebug(port, { fleet: this.fleet, assets, isLeading: () => this.leading });
    this.port = this.server.address().port;
    this.url = `http://127.0.0.1:${this.port}/`;
    return this;
  }

  close() {
    return new Promise((resolve) => this.server.close(resolve).closeAllConnections());
  }
}
