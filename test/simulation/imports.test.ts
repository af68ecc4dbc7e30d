import { describe, expect, test } from 'vitest';
import { importOf } from './model/import.ts';
import { withCluster } from './run.ts';

const FOLLOWING = {
  instances: 2,
  roles: [{ name: 'app' }],
  source: { import: { connectionSecret: 'old', follow: true } },
};

const eventsOf = ({ api }, reason) =>
  api.list('Event').flatMap((event) => (event.reason === reason ? event.message : []));

const takesWrites = (world) => world.primaries().some(({ data }) => /opened|ended/.test(importOf(data).stage));

function isFollowing(simulation) {
  const { world, user } = simulation;
  return simulation.until(
    'it follows',
    () => user.status.step?.startsWith('Following') && world.instances().every((each) => world.working(each)),
  );
}

async function outcomeOf(simulation, spec) {
  const statusOf = simulation.user.request(spec);
  await simulation.until('the operation has ended', () => statusOf().finishedAt);
  return `${statusOf().phase}: ${statusOf().message}`;
}

const importing = (work) =>
  withCluster(undefined, (simulation) => {
    simulation.user.create(FOLLOWING);
    return work(simulation, simulation);
  });

describe('an import that follows its source', () => {
  test('is cut over with never two sides open, though the operator dies after each write', () =>
    importing(async ({ world, user }, simulation) => {
      await simulation.until('it copies', () => world.source.hasSlots);
      expect(await outcomeOf(simulation, { type: 'Cutover' })).toBe(
        'Failed: Refused: the tables are still being copied',
      );
      await isFollowing(simulation);
      expect([user.status.state, user.condition('Available').reason]).toEqual(['Restoring', 'Importing']);
      simulation.isOperatorMortal = true;
      simulation.onSteps = () => expect(world.source.isOpen && takesWrites(world)).toBe(false);
      expect(await outcomeOf(simulation, { type: 'Cutover' })).toMatch(/^Succeeded/);
      await user.ready();
      expect([world.source, takesWrites(world)]).toEqual([{ isOpen: false, hasSlots: false }, true]);
      expect(simulation.operatorStarts).toBeGreaterThan(4);
      simulation.isOperatorMortal = false;
      expect(await outcomeOf(simulation, { type: 'Cutover' })).toBe('Failed: Refused: the cluster follows no source');
    }));

  test('goes on through a switchover and an update, and can be started again', () =>
    importing(async ({ world, user }, simulation) => {
      await isFollowing(simulation);
      await user.operate({ type: 'Switchover' });
      user.edit({ image: 'howdah-postgres:17.1' }, { restarts: true });
      await simulation.until('each has restarted', () => user.mayRestart.size === 0);
      await isFollowing(simulation);
      const { dataID } = user.status;
      expect(await outcomeOf(simulation, { type: 'Restore', dataID })).toMatch(/Refused: an import is under way/);
      await user.operate({ type: 'RestartImport' });
      await isFollowing(simulation);
      expect(user.status.dataID).not.toBe(dataID);
      await user.operate({ type: 'Verify' });
      user.edit({ source: null });
      await user.ready();
      expect(world.source).toEqual({ isOpen: true, hasSlots: false });
    }));

  test('stops a first copy whose source the spec no longer names', () =>
    importing(async ({ world, user }, simulation) => {
      await simulation.until('it copies', () => world.source.hasSlots);
      user.edit({ source: null });
      await user.ready();
      expect([world.source.hasSlots, user.status.import?.stage ?? 'ended']).toEqual([false, 'ended']);
    }));

  test.each(['copying', 'following', 'hibernating'])('drops its slots if it is deleted while %s', (when) =>
    importing(async ({ world, user }, simulation) => {
      await (when === 'copying' ? simulation.until('it copies', () => world.source.hasSlots) : isFollowing(simulation));
      if (when === 'hibernating') {
        user.pause('hibernate');
        await simulation.until('it sleeps', () => world.api.list('Pod').length === 0);
      }
      user.delete('PostgresCluster', 'db');
      await simulation.until('it is gone', () => !world.cluster);
      expect([world.source.hasSlots, eventsOf(world, 'SlotsLeft')]).toEqual([false, []]);
    }),
  );

  test('names a source that is down, and at a deletion gives the SQL to run there', () =>
    importing(async ({ world, user }, simulation) => {
      await isFollowing(simulation);
      const { prefix } = user.status.import;
      world.afflict('the source is down', 3600);
      await simulation.until('it says so', () => user.status.step.includes('Connection refused'));
      user.delete('PostgresCluster', 'db');
      await simulation.until('it is gone', () => !world.cluster);
      expect(eventsOf(world, 'SlotsLeft').join()).toMatch(new RegExp(`pg_drop_replication_slot.*${prefix}.*refused`));
    }));
});
