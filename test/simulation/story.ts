import { comeToRest, withCluster } from './run.ts';

// For cases that need a state of the world which only the model can bring about quickly, or minutes of waiting.

export const HOUR = 3600;
export const claimsOf = ({ api }) =>
  api
    .list('PersistentVolumeClaim')
    .map(({ metadata }) => metadata.name)
    .sort();
export const replicaOf = ({ world, user }) =>
  world.instances().findLast((instance) => instance !== user.status.primary);

/** Runs `work` on a ready cluster, which must be whole again afterwards. */
export const story = (given, work) =>
  withCluster(given, async (simulation) => {
    await work(simulation);
    await comeToRest(simulation);
  });

/** Lets time pass in coarse ticks, with the operator restarted on the way, until the cluster is Stalled. Gives why. */
export async function stall(simulation, minutes = 7) {
  const { user, tickMs } = simulation;
  simulation.tickMs = 1000;
  await simulation.wait(30);
  simulation.killOperator();
  await simulation.until('it is Stalled', () => user.condition('Stalled').status === 'True', minutes * 60_000);
  simulation.tickMs = tickMs;
  return user.condition('Stalled').message;
}

export const says = (simulation, pattern) =>
  simulation.until(`status says ${pattern}`, () => pattern.test(simulation.user.status.step));
