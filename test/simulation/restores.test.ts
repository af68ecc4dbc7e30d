import { expect, test } from 'vitest';
import { says, story } from './story.ts';
import { WITH_BACKUPS } from './user.ts';

const GIVEN_UP = { phase: 'Failed', message: expect.stringMatching(/was lost.*as it was/) };

test('a restore of everything is given up if the record of the last commit is lost, and the archive may lack it', () =>
  story(WITH_BACKUPS, async (simulation) => {
    const { world, user } = simulation;
    const statusOf = user.request({ type: 'Restore', dataID: user.status.dataID });
    await simulation.until('the instances stop', () => user.status.restore?.stage === 'stopping');
    world.afflict('the repository is down', 15);
    await simulation.until('the primary has stopped', () => world.primaries().length === 0);
    user.delete('ConfigMap', 'db.patroni-leader');
    await simulation.until('it has ended', () => statusOf().finishedAt);
    expect(statusOf()).toMatchObject(GIVEN_UP);
  }));

test.each(['filling', 'stopping'])('a restore of everything is given up if the primary crashes while %s', (stage) =>
  story({ ...WITH_BACKUPS, instances: 1 }, async (simulation) => {
    const { world, user } = simulation;
    const statusOf = user.request({ type: 'Restore', dataID: user.status.dataID });
    await simulation.until(stage, () => user.status.restore?.stage === stage);
    await simulation.until('the instances have stopped, or are left alone', () => {
      world.containers.get('db-1-0')?.crash();
      return !/filling|stopping/.test(user.status.restore?.stage);
    });
    await simulation.until('it has ended', () => statusOf().finishedAt);
    expect(statusOf()).toMatchObject(GIVEN_UP);
  }),
);

test('a restore of everything is given up if the primary has no lock when the new volume is filled', () =>
  story(WITH_BACKUPS, async (simulation) => {
    const { world, user } = simulation;
    const statusOf = user.request({ type: 'Restore', dataID: user.status.dataID });
    await says(simulation, /Filling a new volume/);
    await simulation.until('the stage is over', () => {
      world.api.delete('ConfigMap', 'db.patroni-leader');
      return user.status.restore?.stage !== 'filling';
    });
    await simulation.until('it has ended', () => statusOf().finishedAt);
    expect(statusOf()).toMatchObject(GIVEN_UP);
  }));

test("a restore ends though Patroni's records are deleted while only one instance has the data", () =>
  story(WITH_BACKUPS, async (simulation) => {
    const { user } = simulation;
    const statusOf = user.request({ type: 'Restore', dataID: user.status.dataID });
    await simulation.until('the restored data starts', () => user.status.restore?.stage === 'starting');
    for (const key of ['config', 'failover', 'sync', 'leader']) user.delete('ConfigMap', `db.patroni-${key}`);
    await simulation.until('it has ended', () => statusOf().finishedAt);
    expect(statusOf().phase).toBe('Succeeded');
  }));
