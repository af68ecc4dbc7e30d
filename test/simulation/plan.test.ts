import { expect, test, vi } from 'vitest';
import { comeToRest, withCluster } from './run.ts';
import { claimsOf } from './story.ts';

/** `7`, or `1-200`. */
const [first, last = first] = (process.env.SIMULATION_SEEDS ?? '1-8').split('-').map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);

const EDITS_IN_A_RUN = 3;
const CLOSED_WINDOW = [{ start: '01:00', end: '02:00' }];
const CHOICES = {
  instances: [1, 2, 3, 4],
  image: ['howdah-postgres:17.1', 'howdah-postgres:17.2'],
  resources: [{ requests: { memory: '1Gi' } }, { requests: { memory: '2Gi' } }],
  storage: [{ size: '2Gi' }, { size: '3Gi' }, { className: 'fast' }, { className: 'standard' }],
  parameters: [{ work_mem: '8MB' }, { shared_buffers: '100MB' }, { max_connections: 50 }, { max_connections: 200 }],
  logFormat: ['json', 'text'],
  maintenanceWindows: [CLOSED_WINDOW, []],
  port: [5432, 6000],
};
const EVENTS = { restart: 'Restart', switchover: 'Switchover', rebuild: 'Rebuild', remove: 'ScaleDown' };

function editOf(random) {
  const fields = Array.from({ length: random.pick([1, 2, 3]) }, () => random.pick(Object.keys(CHOICES)));
  return Object.fromEntries(fields.map((field) => [field, random.pick(CHOICES[field])]));
}

/** Of replicas that restart in a row, the one that is first to be up again goes first. */
const inAnyOrderOfRestarts = (steps) =>
  steps.join().replace(/(Restart db-\d,)+Restart db-\d/g, (run) => run.split(',').sort().join());

const disruptionsIn = (steps) =>
  inAnyOrderOfRestarts(
    steps.flatMap(({ action, instance }) => (EVENTS[action] ? `${EVENTS[action]} ${instance}` : [])),
  );

/** Applies the edit, and gives the disruptions that followed. */
async function apply(simulation, edit) {
  const { world, user } = simulation;
  const from = world.api.changes.length;
  user.edit(edit, { restarts: true });
  await comeToRest(simulation);
  const taken = world.api.changes
    .slice(from)
    .filter(({ before, object }) => !before && object.kind === 'Event' && Object.values(EVENTS).includes(object.reason))
    .map(({ object: { reason, message } }) => `${reason} ${/db-\d/.exec(message)[0]}`);
  // Moving the pod to its new volume is part of a rebuild.
  return inAnyOrderOfRestarts(
    taken.filter(
      (step, index) => !step.startsWith('Restart') || taken[index - 1] !== step.replace('Restart', 'Rebuild'),
    ),
  );
}

test.each(seeds)('with the edits of seed %i, what the plan says is what happens', (seed) =>
  withCluster(
    {},
    async (simulation) => {
      const { random, world } = simulation;
      // A lowered limit restarts some twice. Here the plan says which restarts are right.
      vi.spyOn(simulation.user.mayRestart, 'delete').mockReturnValue(true);
      random.reseed(`plan ${seed}`);
      await comeToRest(simulation);
      for (const edit of Array.from({ length: EDITS_IN_A_RUN }, () => editOf(random))) {
        const { steps, refusals } = await simulation.plan(edit);
        const [before, named] = [
          world.instances(),
          (action) => steps.flatMap((step) => (step.action === action ? step.instance : [])),
        ];
        expect(refusals).toEqual([]);
        expect(await apply(simulation, edit), JSON.stringify(edit)).toEqual(
          disruptionsIn(steps.filter(({ waitsFor }) => !waitsFor)),
        );
        expect(world.instances().filter((instance) => !before.includes(instance))).toEqual(named('clone'));
        const held = steps.filter(({ waitsFor }) => waitsFor);
        const inWindow = held.length > 0 ? await apply(simulation, { maintenanceWindows: [] }) : '';
        expect(inWindow, 'in the window').toEqual(disruptionsIn(held));
        expect((await simulation.plan({})).steps, 'what is left to do').toEqual([]);
      }
    },
    seed,
  ),
);

test('the plan for a smaller cluster on kept volumes names the one that will be deleted', () =>
  withCluster({}, async (simulation) => {
    const { user, world } = simulation;
    user.delete('PostgresCluster', 'db');
    await simulation.until(
      'it is gone',
      () => !world.cluster && world.api.list('StatefulSet').length + world.api.list('Pod').length === 0,
    );
    const { warnings } = await simulation.plan({ instances: 2, storage: { size: '1Gi' } });
    expect(warnings).toEqual([expect.stringContaining('The kept volume db-3 will be deleted')]);
    user.create({ instances: 2 });
    await comeToRest(simulation);
    expect(claimsOf(world)).toEqual(['db-1', 'db-2']);
  }));
