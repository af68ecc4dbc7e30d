import { expect } from 'vitest';
import { rowsOf } from './model/data.ts';
import { claimsOf, replicaOf } from './story.ts';
import { upgradeScenarios } from './upgrade-scenarios.ts';
import { WITH_BACKUPS } from './user.ts';

const namesOf = ({ api }, kind) => api.list(kind).map(({ metadata }) => metadata.name);
const passwordOf = ({ api }) => api.get('Secret', 'db-role-app').data.password;

/**
 * `given` is the spec of a cluster that is ready when the scenario begins. `when` acts on it. `afterwards` gets what
 * `when` gave, once the cluster has come to rest. All three must hold whatever faults strike.
 */
export const scenarios = {
  creation: {
    async when({ user }) {
      user.create(WITH_BACKUPS);
      await user.ready();
    },
    afterwards({ world, user }) {
      expect(claimsOf(world)).toEqual(['db-1', 'db-2', 'db-3']);
      expect(user.status).toMatchObject({ state: 'Running', readyInstances: '3/3' });
      expect(user.status.systemID).toBe(world.primaries()[0].data.systemID);
      expect(user.condition('Redundant').status).toBe('True');
      expect(user.status.repositories[0].backupCount).toBeGreaterThan(0);
    },
  },

  'a rolling update': {
    given: {},
    async when({ user }) {
      user.edit({ image: 'howdah-postgres:17.1' }, { restarts: true });
      await user.ready();
    },
    afterwards({ world }) {
      const images = world.api.list('Pod').map(({ spec }) => spec.containers[0].image);
      expect(images).toEqual(Array(3).fill('howdah-postgres:17.1'));
    },
  },

  'a parameter that needs a restart': {
    given: {},
    async when({ user }) {
      user.edit({ parameters: { shared_buffers: '100MB' } }, { restarts: true });
      await user.ready();
    },
    afterwards({ world }) {
      for (const { parameters, pendingRestart } of world.members())
        expect([parameters.shared_buffers, pendingRestart]).toEqual(['100MB', []]);
    },
  },

  'an edit that needs no restart, while a watch is broken': {
    given: {},
    async when(simulation) {
      const { world, user } = simulation;
      world.afflict('the watch of pods is broken', 15);
      await simulation.wait(8);
      user.edit({ parameters: { work_mem: '8MB' }, storage: { size: '2Gi' } });
      await user.ready();
    },
    afterwards({ world }) {
      for (const { parameters } of world.members()) expect(parameters.work_mem).toBe('8MB');
      for (const { status } of world.api.list('PersistentVolumeClaim')) expect(status.capacity.storage).toBe('2048Mi');
    },
  },

  'an update that fails, and is reverted': {
    given: {},
    async when(simulation) {
      const { world, user } = simulation;
      user.edit({ image: 'howdah-postgres:missing' }, { restarts: true });
      // The loss of Patroni's records is told first.
      const why = simulation.isFaulty ? /cannot be pulled|Bring back.*revert the last edit/ : /cannot be pulled/;
      await simulation.until('status says why', () => why.test(user.status.step));
      await simulation.wait(40);
      const broken = [...world.containers.values()].filter(({ isImageMissing }) => isImageMissing);
      // Faults may hold the first restart up, or delete a pod whose restart was put off for another's.
      expect(broken.filter(({ name }) => !world.evicted.has(name)).length).toBeOneOf(
        simulation.isFaulty ? [0, 1] : [1],
      );
      expect(broken.length).toBeLessThan(3);
      user.edit({ image: null }, { restarts: true });
    },
  },

  'a switchover': {
    given: {},
    when({ world, user }) {
      // One that is not synchronous has to be made so first.
      return user.operate({ type: 'Switchover' }, () => {
        const [{ name, synchronous }] = world.primaries();
        return world.instances().find((each) => ![name, ...synchronous].includes(`${each}-0`));
      });
    },
    afterwards({ user, isFaulty }, { instance }) {
      // A fault may have moved the primary again.
      if (!isFaulty) expect(user.status.primary).toBe(instance);
    },
  },

  'a rebuild': {
    given: {},
    when: (simulation) => simulation.user.operate({ type: 'Rebuild' }, () => replicaOf(simulation)),
    afterwards({ world }, { instance }) {
      expect(claimsOf(world)).toHaveLength(3);
      expect(claimsOf(world)).not.toContain(instance);
    },
  },

  'a move to another storage class': {
    given: { instances: 2 },
    async when({ user }) {
      user.edit({ storage: { className: 'fast' } }, { restarts: true });
      await user.ready();
    },
    afterwards({ world }) {
      expect(world.api.list('PersistentVolumeClaim').map(({ spec }) => spec.storageClassName)).toEqual([
        'fast',
        'fast',
      ]);
    },
  },

  'a former primary that cannot be rewound': {
    given: {},
    async when(simulation) {
      const { world, user } = simulation;
      const [{ container }] = world.primaries();
      // It dies with a commit that no standby has, and stays away until another leads.
      for (const instance of world.instances()) world.afflict(`${instance} is cut off`, 2);
      await simulation.wait(1);
      container.volume.cannotRewind = true;
      world.afflict(`${container.instance} is slow`, 30);
      container.crash();
      user.mayRestart.add(container.instance);
      await user.ready();
      return container.instance;
    },
    afterwards({ world, isFaulty }, instance) {
      // With a fault, it may have been the only one that could lead again.
      if (!isFaulty) expect(claimsOf(world)).toContain(`${instance}.2`);
    },
  },

  "the primary's death, as Patroni's records are deleted": {
    given: {},
    async when(simulation) {
      const { world, user } = simulation;
      const [{ container, name, synchronous }] = world.primaries();
      // The one replica that stays up lacks the last commits, and must not be promoted.
      const behind = world.instances().find((each) => ![name, ...synchronous].includes(`${each}-0`));
      world.afflict(`${behind} is cut off`, 8);
      await simulation.wait(3);
      for (const key of ['sync', 'leader']) user.delete('ConfigMap', `db.patroni-${key}`);
      for (const each of [container, world.containers.get(synchronous[0])]) {
        world.afflict(`${each.instance} is slow`, 15);
        each.crash();
      }
    },
  },

  "Patroni's records are put back from before a switchover": {
    given: {},
    async when(simulation) {
      const { world, user } = simulation;
      const [former, saved] = [user.status.primary, ['sync', 'leader'].map((key) => [key, world.stored(key)])];
      await user.operate({ type: 'Switchover' });
      // The member that the old lock names lacks the last commits, and must not be promoted.
      world.afflict(`${former} is cut off`, 20);
      await simulation.wait(16);
      // Patroni counts a lock's time from when it saw it change.
      for (const [key, record] of saved) world.store(key, { ...record, renewTime: world.renewTime() });
      await simulation.wait(25);
    },
  },

  'scaling out and in': {
    given: { instances: 1 },
    async when({ user }) {
      user.edit({ instances: 3 });
      await user.ready();
      user.edit({ instances: 2 });
    },
    afterwards({ world }) {
      expect(claimsOf(world)).toEqual(['db-1', 'db-2']);
    },
  },

  'a restore to a time': {
    given: WITH_BACKUPS,
    async when(simulation) {
      const { world, user } = simulation;
      await simulation.wait(3);
      const time = new Date().toISOString();
      await simulation.wait(3);
      await user.ready();
      const mistake = world.client.acknowledged.at(-1).row;
      const { dataID } = user.status;
      await user.operate({ type: 'Restore', restore: { backup: 'latest', target: { time } } });
      return { mistake, dataID };
    },
    afterwards({ world, user }, { mistake, dataID }) {
      expect(rowsOf(world.primaries()[0].data)).not.toContain(mistake);
      expect(user.status.dataID).not.toBe(dataID);
      expect(claimsOf(world)).toHaveLength(3);
    },
  },

  'a backup, and a restore of everything': {
    given: WITH_BACKUPS,
    async when(simulation) {
      await simulation.user.backUp();
      await simulation.user.operate({ type: 'Restore' });
    },
    afterwards({ world }) {
      for (const { data } of world.members()) expect(data.restoredBy).toBeDefined();
    },
  },

  ...upgradeScenarios,

  hibernation: {
    given: {},
    async when(simulation) {
      const { world, user } = simulation;
      user.pause('hibernate');
      await simulation.until('it sleeps', () => user.status.state === 'Paused' && namesOf(world, 'Pod').length === 0);
      await simulation.wait(30);
      expect(namesOf(world, 'Pod')).toEqual([]);
      user.pause(undefined);
    },
    afterwards({ world }) {
      expect(claimsOf(world)).toEqual(['db-1', 'db-2', 'db-3']);
    },
  },

  'a cluster that is deleted and made again': {
    given: {},
    async when(simulation) {
      const { world, user } = simulation;
      const before = { systemID: user.status.systemID, password: passwordOf(world) };
      // Its volume falls behind, so it matters which one starts first.
      world.afflict('db-3 is cut off', 10);
      await simulation.wait(5);
      user.delete('PostgresCluster', 'db');
      await simulation.until('it is gone', () => !world.cluster);
      user.create();
      return before;
    },
    afterwards({ world, user }, before) {
      expect({ systemID: user.status.systemID, password: passwordOf(world) }).toEqual(before);
    },
  },
};
