import { expect } from 'vitest';
import { rowsOf } from './model/data.ts';
import { Simulation } from './simulation.ts';

const TRACE_LINES = Number(process.env.SIMULATION_TRACE_LINES ?? 80);
/** Longer than the lock lasts, and than a quiet cluster goes unobserved. */
const QUIET_SECONDS = 25;

/** What a user would see of the cluster, and all that was done to its members on the way. */
function endStateOf({ world, user }) {
  const { api, promotions } = world;
  const { state, readyInstances, conditions, systemID } = user.status;
  const objects = api.all().filter(({ kind }) => !['Event', 'PostgresBackup', 'PersistentVolume'].includes(kind));
  const made = api.changes.filter(({ plural, before }) => !before && /^(pods|persistentvolumeclaims)$/.test(plural));
  const nameOf = ({ kind, metadata }) => `${kind} ${metadata.name}`;
  return {
    status: { state, readyInstances, systemID, conditions: conditions.map(({ type, status }) => `${type} ${status}`) },
    objects: objects.map(nameOf).sort(),
    made: made.map(({ object }) => nameOf(object)).sort(),
    promotions,
    backups: world.repository.backups.length,
  };
}

/** With the faults over, the cluster must become ready without help, stay so, and hold every row on every member. */
export async function comeToRest(simulation) {
  const { world, user } = simulation;
  simulation.faultsLeft = 0;
  await simulation.until('no fault lasts', () => !world.isTroubled);
  await user.ready();
  const rows = world.client.acknowledged.map(({ row }) => row);
  await simulation.wait(QUIET_SECONDS);
  await user.ready();
  for (const instance of world.instances()) {
    const held = new Set(rowsOf(world.working(instance).data));
    const missing = rows.filter((row) => !held.has(row));
    expect(missing, `the rows that ${instance} lacks`).toEqual([]);
  }
}

async function simulate(seed, work) {
  const simulation = new Simulation();
  try {
    return await work(simulation);
  } catch (error) {
    const trace = simulation.lines.slice(-TRACE_LINES).join('\n');
    error.message = `${error.message}\n\nSeed ${seed}. The end of the trace, in simulated seconds:\n${trace}\n`;
    throw error;
  } finally {
    await simulation.end();
  }
}

const creations = new Map();

/** The operator makes the cluster for each spec once, and scenarios begin with a replay of that. */
async function creationOf(spec) {
  const key = JSON.stringify(spec);
  const create = async (simulation) => {
    simulation.user.create(spec);
    await simulation.user.ready();
    return simulation.recording;
  };
  if (!creations.has(key)) creations.set(key, await simulate(0, create));
  return creations.get(key);
}

/** Runs `work` on a cluster of the spec `given`, which is made undisturbed, or with no cluster if there is no spec. */
export async function withCluster(given, work, seed = 0) {
  const creation = given && (await creationOf(given));
  return simulate(seed, async (simulation) => {
    if (creation) {
      simulation.user.create(given);
      simulation.replay(creation);
      await simulation.wait(1);
    }
    return work(simulation);
  });
}

/**
 * Runs a scenario. `mortal` has the operator die after each write, and `faults` strikes at random. Gives the end state
 * and the trace.
 */
export function run({ name, given, when, afterwards }, { seed = 0, mortal = false, faults = false } = {}) {
  const play = async (simulation) => {
    simulation.random.reseed(`${seed} ${name}`);
    simulation.isOperatorMortal = mortal;
    if (faults) simulation.startFaults();
    const result = await when(simulation);
    await comeToRest(simulation);
    afterwards?.(simulation, result);
    const { lines, operatorStarts, faultsStruck } = simulation;
    return { endState: endStateOf(simulation), trace: lines, operatorStarts, faultsStruck };
  };
  return withCluster(given, play, seed);
}
