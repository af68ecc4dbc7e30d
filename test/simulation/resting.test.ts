import { expect, onTestFinished, test } from 'vitest';
import { append } from './model/data.ts';
import { SECOND } from './model/time.ts';
import { changeSettings } from './operator.ts';
import { withCluster } from './run.ts';

const MINUTES = 60;

/** Gives a function that tells whether the operator has observed since, and what it has run and written. */
async function settle(simulation) {
  simulation.world.client.isIdle = true;
  simulation.tickMs = 500;
  await simulation.wait(3 * MINUTES);
  return workSince(simulation);
}

function workSince(simulation) {
  const [{ observedAt }, { length }] = [simulation, simulation.recording.calls];
  return () => ({
    hasObserved: simulation.observedAt !== observedAt,
    calls: simulation.recording.calls
      .slice(length)
      .map(
        ({ request, exec }) =>
          exec?.command.find((word) => /^(psql|howdah-)/.test(word)) ?? exec?.stdin ?? request?.plural,
      ),
  });
}

const NOTHING = { hasObserved: false, calls: [] };
const verifierIn = ({ world }) => world.leader().data.wal.findLast(({ verifier }) => verifier).verifier;

test.for([1, 3])('a settled cluster of %i is neither observed nor asked, also by a new operator', (instances) =>
  withCluster({ instances }, async (simulation) => {
    const work = await settle(simulation);
    await simulation.wait(20 * MINUTES);
    expect(work()).toEqual(NOTHING);
    simulation.killOperator();
    await simulation.wait(2 * MINUTES);
    expect(work()).toEqual({ hasObserved: true, calls: [] });
  }),
);

test('a cluster whose pods do not report is polled', () =>
  withCluster({}, async (simulation) => {
    simulation.world.afflict('pods do not report', Infinity);
    const work = await settle(simulation);
    await simulation.wait(5 * MINUTES + 10);
    expect(work().calls.filter((program) => program === 'psql').length).toBeGreaterThanOrEqual(10);
    expect(work().calls).toContain('howdah-probe');
  }));

test.for([0, 90])('a password that was changed by hand is put back each time, with the operator down %i s', (down) =>
  withCluster({}, async (simulation) => {
    await settle(simulation);
    for (let round = 0; round < 2; round++) {
      if (down) simulation.killOperator(down);
      append(simulation.world.leader().data, { verifier: 'by hand' });
      await simulation.wait(down + 10);
      expect(verifierIn(simulation)).toMatch(/^SCRAM/);
    }
  }),
);

test.for([0, -60, 60])("a lock that runs out is noticed, with its holder's clock off by %i s", (skew) =>
  withCluster({}, async (simulation) => {
    simulation.world.skewMs = skew * SECOND;
    const work = await settle(simulation);
    simulation.world.step = () => undefined;
    await simulation.until('the lock has run out', () => !simulation.world.lockHolder());
    await simulation.wait(4);
    expect([work().hasObserved, simulation.user.condition('Available').status]).toEqual([true, 'False']);
  }),
);

test('a lock that ran out just before the operator started is noticed', () =>
  withCluster({}, async (simulation) => {
    await settle(simulation);
    simulation.world.step = () => undefined;
    simulation.killOperator(MINUTES);
    await simulation.wait(MINUTES + 30);
    expect(simulation.user.condition('Available').status).toBe('False');
  }));

test('a busy cluster is observed for its lag, and status has the last one', () =>
  withCluster({}, async (simulation) => {
    const work = await settle(simulation);
    simulation.world.client.isIdle = false;
    await simulation.wait(2 * MINUTES);
    expect(work().hasObserved).toBe(true);
    expect(work().calls).not.toContain('psql');
    simulation.world.client.isIdle = true;
    await simulation.wait(50);
    expect(simulation.user.status.instances.filter(({ lagBytes }) => lagBytes)).toEqual([]);
  }));

test('a hibernating cluster rests, and wakes when its pause ends', () =>
  withCluster({}, async (simulation) => {
    const end = Date.now() + 15 * MINUTES * SECOND;
    simulation.user.pause('hibernate', new Date(end).toISOString());
    const work = await settle(simulation);
    await simulation.wait((end - Date.now()) / SECOND - 5);
    expect(work()).toEqual(NOTHING);
    await simulation.wait(8);
    expect(simulation.user.status.state).not.toBe('Paused');
  }));

test('a password is rotated on time, with nothing done before', () =>
  withCluster(
    { roles: [{ name: 'app', rotateEvery: '20m' }], databases: [{ name: 'app', owner: 'app' }] },
    async (simulation) => {
      const work = await settle(simulation);
      const before = verifierIn(simulation);
      await simulation.wait(15 * MINUTES);
      expect(work()).toEqual(NOTHING);
      await simulation.until('it is rotated', () => verifierIn(simulation) !== before, 2 * MINUTES * SECOND);
    },
  ));

test("the password of a role in the operator's settings is rotated on time too", () =>
  withCluster({ instances: 1 }, async (simulation) => {
    onTestFinished(changeSettings({ infrastructureRoles: [{ name: 'app', rotateEvery: '20m' }] }));
    simulation.killOperator();
    const work = await settle(simulation);
    const password = () => simulation.world.api.get('Secret', 'db-role-app').data.password;
    const before = password();
    await simulation.wait(15 * MINUTES);
    expect(work()).toEqual(NOTHING);
    await simulation.wait(3 * MINUTES);
    expect(password()).not.toBe(before);
  }));
