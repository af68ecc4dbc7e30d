import { expect } from 'vitest';
import { claimsOf } from './story.ts';
import { WITH_BACKUPS } from './user.ts';

const versionsOf = (world) => world.members().map(({ data }) => data.version);

const failsBy = (trouble) => ({
  given: {},
  async when(simulation) {
    const { world, user } = simulation;
    const { dataID } = user.status;
    world.afflict(trouble, 3600);
    user.edit({ version: 18 });
    // Once Patroni's records are deleted, nothing proves that the new version took no write, and only a revert goes back.
    const isCommitted = () => simulation.isFaulty && user.status.beforeUpgrade;
    await simulation.until('it is given up', () => user.status.failedUpgrade ?? isCommitted(), 15 * 60_000);
    world.cure(trouble);
    const isReverted = !!isCommitted();
    if (isReverted) await user.operate({ type: 'RevertUpgrade', acceptDataLoss: true });
    user.edit({ version: 17 });
    await user.ready();
    // They are kept until a member that has crashed has run for 20 s.
    await simulation.until('the new volumes are gone', () => !user.status.setAsideVolumes?.length);
    return isReverted ? user.status.dataID : dataID;
  },
  afterwards({ world, user }, dataID) {
    expect([versionsOf(world), user.status.dataID]).toEqual([[17, 17, 17], dataID]);
    expect(claimsOf(world)).toHaveLength(3);
  },
});

export const upgradeScenarios = {
  'an upgrade': {
    given: WITH_BACKUPS,
    async when(simulation) {
      const { world, user } = simulation;
      const { dataID } = user.status;
      await user.upgrade(18);
      // One that has failed is tried again only after some minutes.
      await simulation.until('it has a backup', () => world.repository.backups.at(-1).data.version === 18, 15 * 60_000);
      return dataID;
    },
    afterwards({ world, user }, dataID) {
      expect(versionsOf(world)).toEqual([18, 18, 18]);
      expect(user.status.dataID).not.toBe(dataID);
      expect(user.status.beforeUpgrade.volumes.filter((name) => claimsOf(world).includes(name))).toHaveLength(3);
    },
  },

  'an upgrade of a lone instance, by three versions': {
    given: { version: 15, instances: 1 },
    when: ({ user }) => user.upgrade(18),
    afterwards({ world }) {
      expect(versionsOf(world)).toEqual([18]);
    },
  },

  'an upgrade that fails': failsBy('pg_upgrade fails'),
  'an upgrade whose new version does not start': failsBy('the new version does not start'),

  'an upgrade that is reverted': {
    given: { instances: 2 },
    async when({ user }) {
      await user.upgrade(18);
      await user.operate({ type: 'RevertUpgrade', acceptDataLoss: true });
      user.edit({ version: 17 });
    },
    afterwards({ world }) {
      expect(versionsOf(world)).toEqual([17, 17]);
      expect(claimsOf(world)).toHaveLength(2);
    },
  },
};
