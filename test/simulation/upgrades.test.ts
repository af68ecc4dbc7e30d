import { expect, test } from 'vitest';
import { claimsOf, HOUR, says, story } from './story.ts';
import { WITH_BACKUPS } from './user.ts';

const CLOSED_WINDOW = [{ days: ['Sat'], start: '01:00', end: '01:01' }];
const versionsOf = ({ world }) => [...new Set(world.members().map(({ data }) => data.version))];
const podsOf = ({ world }) => world.api.list('Pod').map(({ metadata }) => metadata.uid);
const isStalledBy = (simulation, reason) =>
  simulation.until(`it is stalled by ${reason}`, () => simulation.user.condition('Stalled').reason === reason);

test.each([
  ['a lower version', { version: 16 }, 'UpgradeRefused', /can only be raised/],
  [
    'an image of another major version',
    { image: 'howdah-postgres:18' },
    'ImageRefused',
    /has PostgreSQL 18, but version is 17/,
  ],
  [
    'an upgrade to such an image',
    { version: 18, image: 'howdah-postgres:16' },
    'UpgradeFailed',
    /has PostgreSQL 16, but version is 18/,
  ],
  [
    'an upgrade that keeps its image',
    { version: 18, image: 'howdah-postgres:17' },
    'UpgradeRefused',
    /set image to one that has 18/,
  ],
])('%s is refused with the reason, and nothing stops', (_, edit, reason, message) =>
  story({}, async (simulation) => {
    const [{ world, user }, pods] = [simulation, podsOf(simulation)];
    user.edit(edit);
    await isStalledBy(simulation, reason);
    expect(user.status.step).toMatch(message);
    await simulation.wait(60);
    expect(podsOf(simulation)).toEqual(pods);
    expect(claimsOf(world)).toEqual(['db-1', 'db-2', 'db-3']);
    user.edit({ version: null, image: null });
  }),
);

test('a version with no image is refused', () =>
  story({ version: 15 }, async (simulation) => {
    simulation.user.edit({ version: 16 });
    await isStalledBy(simulation, 'UpgradeRefused');
    expect(simulation.user.status.step).toMatch(/no image for it: set image, or the operator's setting images.16/);
    simulation.user.edit({ version: 15 });
  }));

test('a failed check names what is in the way, and putting version back clears it', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    world.afflict('a table is in the way', HOUR);
    user.edit({ version: 18 });
    await isStalledBy(simulation, 'UpgradeBlocked');
    expect(user.status).toMatchObject({ state: 'Running', step: expect.stringContaining('The table old') });
    user.edit({ version: 17 });
    await user.ready();
    await simulation.until('the copy has gone', () => claimsOf(world).length === 3);
    expect([user.status.upgrade, claimsOf(world)]).toEqual([undefined, ['db-1', 'db-2', 'db-3']]);
    world.cure('a table is in the way');
  }));

test('the upgrade goes on by itself once nothing is in the way', () =>
  story({}, async (simulation) => {
    simulation.world.afflict('a table is in the way', 40);
    simulation.user.edit({ version: 18 });
    await isStalledBy(simulation, 'UpgradeBlocked');
    await simulation.user.ready();
    expect(versionsOf(simulation)).toEqual([18]);
  }));

test('the cut-over waits for a window, and a switchover and a rebuild go on meanwhile', () =>
  story({ maintenanceWindows: CLOSED_WINDOW }, async (simulation) => {
    const { world, user } = simulation;
    user.edit({ version: 18 });
    await says(simulation, /Waiting for a maintenance window .* to upgrade to PostgreSQL 18/);
    await user.ready();
    await user.operate({ type: 'Switchover' });
    const { instance } = user.status.upgrade;
    if (instance === user.status.primary) await user.operate({ type: 'Switchover' });
    await user.operate({ type: 'Rebuild' }, () => instance);
    await simulation.wait(60);
    await user.ready();
    expect([versionsOf(simulation), user.condition('PendingMaintenance').status]).toEqual([[17], 'True']);
    user.edit({ maintenanceWindows: null });
    await user.ready();
    expect([versionsOf(simulation), claimsOf(world).length]).toEqual([[18], 6]);
  }));

test('the checks run again once the cut-over has been held up for long', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    user.edit({ version: 18 });
    await simulation.until('the checks run', () => /Preparing the upgrade/.test(user.status.step));
    const down = world.instances().find((each) => ![user.status.primary, user.status.upgrade.instance].includes(each));
    world.afflict('volumes do not attach', 11 * 60);
    user.mayRestart.add(down);
    user.delete('Pod', `${down}-0`);
    await simulation.until('it is held up', () => user.status.upgrade.heldUpSince);
    const { round } = user.status.upgrade;
    await simulation.until('writes stop', () => user.status.upgrade.stage === 'stopping', 15 * 60_000);
    expect(user.status.upgrade.round).toBe(round + 1);
  }));

test('in strict mode, the new primary is neither redundant nor available until it has a standby', () =>
  story({ replication: { mode: 'strict' } }, async (simulation) => {
    const { world, user } = simulation;
    user.edit({ version: 18 });
    await simulation.until('the new version leads', () => user.status.upgrade?.stage === 'finishing');
    await simulation.wait(2);
    expect(world.members().filter(({ data }) => data?.version === 18)).toHaveLength(1);
    expect(['Redundant', 'Available'].map((type) => user.condition(type).status)).toEqual(['False', 'False']);
    await user.ready();
    expect(user.condition('Redundant').status).toBe('True');
  }));

test('an upgrade that failed is tried again after an edit, and not before', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    world.afflict('pg_upgrade fails', 40);
    user.edit({ version: 18 });
    await isStalledBy(simulation, 'UpgradeFailed');
    await simulation.wait(120);
    expect([versionsOf(simulation), user.status.upgrade]).toEqual([[17], undefined]);
    user.edit({ parameters: { work_mem: '8MB' } });
    await user.ready();
    expect(versionsOf(simulation)).toEqual([18]);
  }));

test('the old volumes go after keepOldFor, but not before the new version has a backup', () =>
  story({ ...WITH_BACKUPS, upgrade: { keepOldFor: '1s' } }, async (simulation) => {
    const { world, user } = simulation;
    user.edit({ version: 18 });
    await simulation.until('writes stop', () => user.status.upgrade?.stage === 'stopping');
    world.afflict('the repository is down', 90);
    await simulation.wait(80);
    expect(claimsOf(world)).toHaveLength(6);
    await simulation.until('they are gone', () => !user.status.setAsideVolumes);
    expect(claimsOf(world)).toEqual(['db-1.2', 'db-2.2', 'db-3.2']);
    await expect(user.operate({ type: 'RevertUpgrade', acceptDataLoss: true })).rejects.toThrow(/keepOldFor/);
  }));

test('a revert whose operation is deleted does not go on', () =>
  story({}, async (simulation) => {
    const { user } = simulation;
    await user.upgrade(18);
    for (const instance of simulation.world.instances()) user.mayRestart.add(instance);
    user.request({ type: 'RevertUpgrade', acceptDataLoss: true, dataID: user.status.dataID }, undefined, {
      name: 'back',
    });
    await simulation.until('it has begun', () => user.status.upgrade?.stage === 'undoing');
    user.delete('PostgresOperation', 'back');
    await simulation.until('it is given up', () => !user.status.upgrade);
    await user.ready();
    expect([versionsOf(simulation), user.status.beforeUpgrade.version]).toEqual([[18], 17]);
  }));

test('a cluster that is made again just after a revert does not start the abandoned volumes', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    await user.upgrade(18);
    const statusOf = user.request({ type: 'RevertUpgrade', acceptDataLoss: true, dataID: user.status.dataID });
    user.isReverting = true;
    await simulation.until('it is reverted', () => statusOf().finishedAt);
    user.delete('PostgresCluster', 'db');
    await simulation.until('it is gone', () => !world.cluster);
    expect(claimsOf(world)).toHaveLength(6);
    user.create({ version: 17 });
    await user.ready();
    await simulation.until('they are gone', () => claimsOf(world).length === 3);
    expect([versionsOf(simulation), claimsOf(world)]).toEqual([[17], ['db-1', 'db-2', 'db-3']]);
  }));

test('an instance that is removed and added again gets no volume of the old version', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    for (const edit of [{ version: 18 }, { instances: 2 }, { instances: 3 }]) {
      user.edit(edit);
      await user.ready();
    }
    expect([versionsOf(simulation), claimsOf(world).length]).toEqual([[18], 6]);
  }));

test.each(['stopping', 'upgrading', 'starting'])('a pause in the stage %s loses nothing', (stage) =>
  story({}, async (simulation) => {
    const { user } = simulation;
    user.edit({ version: 18 });
    await simulation.until(`it is ${stage}`, () => user.status.upgrade?.stage === stage);
    user.pause('reconcile');
    await simulation.wait(30);
    user.pause(undefined);
    await user.ready();
    expect(versionsOf(simulation)).toEqual([18]);
  }),
);

async function deleteRecordsDuringPgUpgrade(simulation) {
  simulation.user.edit({ version: 18 });
  await says(simulation, /Running pg_upgrade/);
  for (const key of ['config', 'failover', 'sync', 'leader']) simulation.user.delete('ConfigMap', `db.patroni-${key}`);
}

test("the new version is kept once it may have served, though Patroni's configuration was lost", () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    await deleteRecordsDuringPgUpgrade(simulation);
    // The operator must not see the record that says "lost", which a Patroni with no configuration erases.
    await simulation.until('the gate is set again', () => world.gate().first);
    simulation.killOperator(15);
    await simulation.wait(15);
    await user.ready();
    expect(versionsOf(simulation)).toEqual([18]);
  }));

test('the new version is kept if it served with no configuration, and then does not start', () =>
  story({ instances: 1 }, async (simulation) => {
    const { world, user } = simulation;
    user.edit({ version: 18 });
    await simulation.until('the new pod runs', () => world.containers.get('db-1-0')?.version === 18);
    simulation.killOperator(40);
    world.store('config', { config: null });
    await simulation.wait(38);
    const container = world.containers.get('db-1-0');
    container.volume.data.isCorrupt = true;
    container.crash();
    await simulation.until('it is decided', () => !/upgrading|starting|undoing/.test(user.status.upgrade?.stage));
    expect(user.status.version).toBe(18);
    container.volume.data.isCorrupt = false;
  }));

test('a revert starts the last primary of the old data, though Patroni has lost the system identifier', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    const { primary } = user.status;
    await user.upgrade(18);
    const statusOf = user.request({ type: 'RevertUpgrade', acceptDataLoss: true, dataID: user.status.dataID });
    user.isReverting = true;
    await simulation.until('the new version has stopped', () => world.primaries().length === 0);
    world.store('config', { initialize: null });
    await simulation.until('it is reverted', () => statusOf().finishedAt);
    expect([statusOf().phase, world.primaries()[0].container.instance]).toEqual(['Succeeded', primary]);
    user.edit({ version: 17 });
  }));

test('a lone instance whose pg_upgrade and records were both lost is advised to go back, and can', () =>
  story({ instances: 1 }, async (simulation) => {
    const { world, user } = simulation;
    await deleteRecordsDuringPgUpgrade(simulation);
    world.containers.get('db.upgrade-0').crash();
    await says(simulation, /Every volume is empty/);
    expect(user.status.step).toMatch(/RevertUpgrade/);
    expect(user.status.step).not.toMatch(/delete/);
    await user.operate({ type: 'RevertUpgrade', acceptDataLoss: true });
    user.edit({ version: 17 });
  }));

test('a rehearsal says how long writes would stop, and touches no member', () =>
  story({}, async (simulation) => {
    const [{ world, user }, pods] = [simulation, podsOf(simulation)];
    await user.operate({ type: 'Drill', version: 18 });
    expect(user.status.lastRehearsal.writesStopSeconds).toBeGreaterThan(4);
    expect([user.status.lastDrill, podsOf(simulation), claimsOf(world).length]).toEqual([undefined, pods, 3]);
  }));
