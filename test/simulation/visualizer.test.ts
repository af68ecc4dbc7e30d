import { expect, test } from 'vitest';
import { withCluster } from './run.ts';
import { says } from './story.ts';

const keyOf = ({ cluster: { metadata } }) => `${metadata.namespace}/${metadata.name}`;

test('the visualizer is told of a window and of a pause, and of what each holds back', () =>
  withCluster({}, async (simulation) => {
    const { world, user } = simulation;
    const holds = () => simulation.fleet.cluster(keyOf(world)).view.moment.holds;
    expect(holds()).toEqual([]);
    const maintenanceWindows = [{ days: ['Sun'], start: '01:00', end: '03:00' }];
    user.edit({ maintenanceWindows, resources: { requests: { cpu: '2' } } });
    await says(simulation, /Waiting for a maintenance window/);
    expect(holds()).toEqual([{ by: 'window', reason: expect.stringMatching(/Sun 01:00–03:00 UTC.* restart db-/) }]);
    user.pause('true');
    await says(simulation, /^Paused/);
    expect(holds()[0]).toEqual({ by: 'pause', reason: expect.stringMatching(/^Paused\. Held back: .*restart db-/) });
  }));

test('a Failed cluster that is deleted is Deleting and then gone, and no watch is said to be broken', () =>
  withCluster(undefined, async (simulation) => {
    const { world, user } = simulation;
    user.create({ storage: { size: '1Gi', className: 'missing' } });
    await simulation.until('it is Failed', () => user.status.state === 'Failed');
    const [{ fleet }, key, shown] = [simulation, keyOf(world), []];
    const { actor } = fleet.recorderFor(key, world.cluster.metadata.uid);
    actor.subscribe(() => shown.push(fleet.rows().get(key) ?? []));
    user.delete('PostgresCluster', 'db');
    // A timer of the chart, or the end of a command, can come between the watch's news and the supervisor's turn.
    const observeAgain = setInterval(
      () => actor.getSnapshot().status === 'active' && actor.send({ type: 'CHANGED' }),
      10,
    );
    await simulation.until('it is gone', () => !fleet.rows().has(key));
    clearInterval(observeAgain);
    const states = shown.flat().map(({ state, problem }) => (problem?.cause === 'Blind' ? 'Blind' : state));
    expect([...new Set(['Failed', ...states])]).toEqual(['Failed', 'Deleting']);
  }));
