import { expect, test } from 'vitest';
import { STEPS } from '../support/world.ts';
import { withCluster } from './run.ts';
import { scenarios } from './scenarios.ts';

const MINUTE = 60_000;
/** A scenario that comes to each step of the lifecycle. */
const LEADING_TO = {
  creation: ['firstStart', 'repairing'],
  'a rolling update': ['restarting', 'awaitingMembers', 'recordingSwitchover'],
  'a switchover': ['preparingCandidate', 'requesting', 'ending'],
  'a rebuild': ['makingVolume', 'movingToNewVolume', 'cloning', 'retiringOldVolume'],
  'scaling out and in': ['scalingDown'],
  'a restore to a time': [
    'recording',
    'restoringNewVolume',
    'stoppingMembers',
    'finishingRecovery',
    'swappingVolumes',
    'startingMembers',
    'endingRestore',
  ],
  'an upgrade': [
    'recordingUpgrade',
    'checkingCopy',
    'stoppingWrites',
    'upgradingCopy',
    'startingNewVersion',
    'followingUp',
  ],
  'an upgrade that fails': ['stoppingNewVersion', 'startingOldVersion', 'endingUpgrade'],
  hibernation: ['requiringStandby', 'stoppingReplicas', 'stoppingPrimary'],
  'a cluster that is deleted and made again': ['stopping', 'releasing'],
};
/** These last as long as the data is large. */
const LENGTHY = ['finishingRecovery', 'upgradingCopy'];
/** Those that pass at once or only follow a deadline, and those of what no scenario has: hosts, sources, purges and WAL. */
const NOT_REACHED = [
  'confirming',
  'withdrawing',
  'abandoning',
  'settingFailover',
  'fromSource',
  'abandoningCopy',
  'followingSource',
  'droppingSourceSlots',
  'leavingSourceSlots',
  'purging',
  'abandoningPurge',
  'vacating',
  'abandoningHosts',
  'awaitingLeftovers',
];

class Stuck extends Error {}

/** Plays the scenario until the chart is in that step, and has nothing in the world move from then on. */
async function getStuckIn(step, scenario, simulation) {
  const { world } = simulation;
  simulation.onSteps = (steps) => (world.isStuck ||= steps.includes(step));
  const until = simulation.until.bind(simulation);
  simulation.until = (what, holds, patience) =>
    until(
      what,
      () => {
        if (world.isStuck) throw new Stuck();
        return holds();
      },
      patience,
    );
  const played = scenario.when(simulation).then(() => simulation.wait(60));
  await expect(played).rejects.toThrow(Stuck);
  simulation.until = until;
}

const cases = Object.entries(LEADING_TO).flatMap(([name, steps]) => steps.map((step) => [step, name]));

test('every step of the lifecycle is tried, or is known not to be', () => {
  const steps = new Set(STEPS.filter(({ region }) => region === 'lifecycle').map(({ name }) => name));
  expect(steps).toEqual(new Set([...cases.map(([step]) => step), ...NOT_REACHED]));
});

test.each(cases)('no wait is silent when all stands still in %s, though the operator keeps restarting', (step, name) =>
  withCluster(scenarios[name].given, async (simulation) => {
    const { world, user } = simulation;
    await getStuckIn(step, scenarios[name], simulation);
    const slowness = LENGTHY.includes(step) ? 7 : 1;
    simulation.tickMs = Math.min(4000 * slowness, 15_000);
    const began = Date.now();
    const isAtRest = () => !world.cluster || user.condition('Reconciling')?.status === 'False';
    do {
      await simulation.wait(100 * slowness);
      simulation.killOperator();
      expect(Date.now() - began, user.status.step).toBeLessThan(12 * MINUTE * slowness);
    } while (!isAtRest());
    const { status, message } = user.condition('Stalled') ?? {};
    // Some steps need nothing to move, and an operation that has failed has said why.
    const hasEnded = !world.cluster || user.status.state === 'Paused' || user.condition('Ready').status === 'True';
    expect(status === 'True' ? /\. (Mend|Add|Raise|Revert|Correct|Bring) /.test(message) : hasEnded, message).toBe(
      true,
    );
  }),
);
