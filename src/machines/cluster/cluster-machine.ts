import { PAUSE_MODES } from '../../api/common/pause.ts';
import { chart, type StateConfig } from './chart-setup.ts';
import type { Fact, Region, StepName } from './chart-types.ts';
import { lifecycle } from './lifecycle.ts';
import { reporting, step } from './step.ts';
import { due, holds, lacks, notDue } from './vocabulary.ts';

/** A region that works beside the lifecycle until the cluster is deleted. In a pause it runs `whilePaused`, or rests. */
function beside(region: Region, work: StepName | StateConfig, whilePaused?: StepName): StateConfig {
  const rest: StateConfig = { entry: { type: 'rest', params: region } };
  const toStopped = { guard: holds('deleting'), target: 'stopped' };
  return {
    initial: 'working',
    states: {
      working: {
        ...(typeof work === 'string' ? step(work, { region }) : work),
        always: [toStopped, { guard: due(...PAUSE_MODES), target: 'paused' }],
      },
      paused: {
        ...(whilePaused ? step(whilePaused, { region }) : rest),
        always: [toStopped, { guard: notDue(...PAUSE_MODES), target: 'working' }],
      },
      stopped: rest,
    },
  };
}

/** Two steps of a region: one while it waits for something to do, and one while that fact holds. */
function alternating(region: Region, waiting: StepName, fact: Fact & StepName): StateConfig {
  return {
    initial: waiting,
    states: {
      [waiting]: { ...step(waiting, { region }), always: { guard: holds(fact), target: fact } },
      [fact]: { ...step(fact, { region }), always: { guard: lacks(fact), target: waiting } },
    },
  };
}

/** It stands in for Kubernetes, which also stops and starts pods in a pause and in a deletion. With pods it is idle. */
const hosts: StateConfig = {
  initial: 'working',
  states: {
    working: {
      ...step('hosting', { region: 'hosts' }),
      always: [
        { guard: holds('deleting'), target: 'stopping' },
        { guard: due(...PAUSE_MODES), target: 'paused' },
      ],
    },
    paused: {
      ...step('hostingAsItIs', { region: 'hosts' }),
      always: [
        { guard: holds('deleting'), target: 'stopping' },
        { guard: notDue(...PAUSE_MODES), target: 'working' },
      ],
    },
    stopping: step('hostingAsItIs', { region: 'hosts' }),
  },
};

const watching: StateConfig = {
  initial: 'watching',
  states: {
    watching: {
      on: { CHANGED: { actions: 'observe' }, OBSERVED: { target: 'watching', reenter: true } },
      always: { guard: holds('quiet'), target: 'resting' },
      after: { lookAgain: { actions: 'observe' } },
    },
    resting: {
      tags: 'resting',
      on: { CHANGED: { actions: 'observe' }, OBSERVED: 'watching' },
      after: { rest: { actions: 'observe' } },
    },
  },
};

export const clusterMachine = chart.createMachine({
  id: 'cluster',
  type: 'parallel',
  // Guards that disagree would otherwise spin, and take every other cluster's machine with them.
  options: { maxIterations: 500 },
  context: ({ input: ports }) => {
    const observation = ports.observe();
    return { ports, observation, phase: ports.phase(observation), state: 'Creating', decisions: {}, setbacks: {} };
  },
  states: {
    watch: watching,
    upkeep: beside('upkeep', 'upkeep'),
    hosts,
    routing: beside('routing', 'routing', 'routingWhilePaused'),
    checking: beside('checking', 'checking'),
    lifecycle,
    operations: beside('operations', 'operations', 'operations'),
    access: beside('access', 'access'),
    archiving: beside('archiving', 'archiving', 'archivingWhilePaused'),
    backups: beside('backups', alternating('backups', 'scheduling', 'backingUp'), 'backupsWhilePaused'),
    drills: beside('drills', alternating('drills', 'awaitingDrill', 'drilling'), 'drillsWhilePaused'),
    reporting,
  },
});
