import { expect, test } from 'vitest';
import { withCluster } from './run.ts';
import { HOUR, replicaOf, says, stall, story } from './story.ts';
import { WITH_BACKUPS } from './user.ts';

test('case 36: a finished backup that is made again does not run again', () =>
  story(WITH_BACKUPS, async (simulation) => {
    const { world, user } = simulation;
    await user.backUp();
    const [{ kind, metadata, spec }, count] = [
      world.api.get('PostgresBackup', 'run-1'),
      world.repository.backups.length,
    ];
    user.delete(kind, metadata.name);
    user.request(spec, kind, { name: metadata.name, annotations: metadata.annotations });
    await simulation.wait(30);
    expect(world.repository.backups).toHaveLength(count);
  }));

test('case 36: nor does one that GitOps makes again along with its cluster, but one that is asked for later does', () =>
  story(WITH_BACKUPS, async (simulation) => {
    const { world, user } = simulation;
    const backUp = async () => {
      const statusOf = user.request({ type: 'full' }, 'PostgresBackup', { name: 'from-git' });
      await simulation.until('it has succeeded', () => statusOf().phase === 'Succeeded');
      const { id } = statusOf().backup;
      user.delete('PostgresBackup', 'from-git');
      return id;
    };
    const first = await backUp();
    user.delete('PostgresCluster', 'db');
    await simulation.until('it is gone', () => !world.cluster);
    user.create(WITH_BACKUPS);
    expect(await backUp()).toBe(first);
    await user.ready();
    await simulation.wait(2);
    expect(await backUp()).not.toBe(first);
  }));

test('case 40: a switchover that was reported Failed does not happen later', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    const { promotions } = world;
    world.afflict('Patroni puts requests off', HOUR);
    const statusOf = user.request({ type: 'Switchover' });
    await simulation.until('it has failed', () => statusOf().phase === 'Failed');
    world.cure('Patroni puts requests off');
    await simulation.wait(30);
    expect(world.promotions).toBe(promotions);
  }));

async function hibernateAndLosePrimary(simulation) {
  const { world, user } = simulation;
  const { primary } = user.status;
  user.pause('hibernate');
  await simulation.until('it sleeps', () => user.status.state === 'Paused' && world.api.list('Pod').length === 0);
  user.delete('PersistentVolumeClaim', primary);
  await simulation.wait(1);
  user.mayRestart.add(primary);
  user.pause(undefined);
  return primary;
}

test("case 42: it wakes without the last primary's volume, from a member that has everything", () =>
  story({}, async (simulation) => {
    const primary = await hibernateAndLosePrimary(simulation);
    await simulation.user.ready();
    expect(simulation.user.status.primary).not.toBe(primary);
  }));

test('case 42: if no member is known to have everything, it says what a Failover would lose', () =>
  withCluster({}, async (simulation) => {
    const { world } = simulation;
    for (const instance of world.instances()) world.afflict(`${instance} is cut off`, 40);
    await simulation.wait(20);
    // These commits reach no standby, and go with the volume.
    world.client.acknowledged.length = 0;
    world.client.step = () => undefined;
    await hibernateAndLosePrimary(simulation);
    await says(simulation, /may lack acknowledged commits.*accept the loss with a Failover/);
    expect(world.primaries()).toEqual([]);
  }));

test('case 42: an asynchronous cluster waits for a last primary that is only late', () =>
  story({ replication: { mode: 'asynchronous' } }, async (simulation) => {
    const { world, user } = simulation;
    const { primary } = user.status;
    world.afflict('a subscriber is attached', HOUR);
    user.pause('hibernate');
    await simulation.until('it sleeps', () => user.status.state === 'Paused' && world.api.list('Pod').length === 0);
    world.afflict(`${primary} is slow`, 100);
    user.pause(undefined);
    await says(simulation, /is known to have the last commits.*deleting the claim/);
    await user.ready();
    expect(user.status.primary).toBe(primary);
    world.cure('a subscriber is attached');
  }));

test("a switchover goes on after Patroni's configuration, with the gate, was deleted", () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    world.afflict('Patroni puts requests off', 10);
    const statusOf = user.request({ type: 'Switchover' });
    await simulation.until('Patroni has the request', () => world.stored('failover').member);
    for (const key of ['config', 'failover']) user.delete('ConfigMap', `db.patroni-${key}`);
    await simulation.until('it has ended', () => statusOf().finishedAt);
    expect(statusOf().phase).toBe('Succeeded');
  }));

test("a Failover gives a new cluster its first primary, if Patroni's records were deleted just before", () =>
  story(undefined, async (simulation) => {
    const { world, user } = simulation;
    user.create();
    await simulation.until('the first instance starts', () => world.members()[0]?.state === 'starting');
    for (const key of ['config', 'failover', 'sync', 'leader']) user.delete('ConfigMap', `db.patroni-${key}`);
    await says(simulation, /has no data.*Failover/);
    expect(user.status.dataID).toBeUndefined();
    await user.operate({ type: 'Failover', acceptDataLoss: true }, () => 'db-1');
  }));

test('case 44: a switchover that a change needs, and that cannot succeed, ends in Stalled', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    world.afflict('Patroni puts requests off', HOUR);
    user.edit({ image: 'howdah-postgres:17.1' }, { restarts: true });
    expect(await stall(simulation)).toMatch(/No switchover within 2 minutes/);
    await says(simulation, /stays the primary/);
    await simulation.wait(20);
    expect(user.condition('Stalled').status).toBe('True');
    world.cure('Patroni puts requests off');
  }));

test('case 46: an invalid edit leaves backups and repairs running', () =>
  story(WITH_BACKUPS, async (simulation) => {
    const { world, user } = simulation;
    user.edit({ maintenanceWindows: [{ start: '01:00', end: '02:00', timeZone: 'Mars/Olympus' }], instances: 3 });
    await says(simulation, /timeZone.*The last valid spec stays in force/);
    simulation.killOperator();
    user.delete('Service', 'db-rw');
    await user.backUp();
    expect(world.api.get('Service', 'db-rw')).toBeDefined();
    expect(['Stalled', 'Archiving', 'Available'].map((type) => user.condition(type).status)).toEqual([
      'True',
      'True',
      'True',
    ]);
    user.edit({ maintenanceWindows: null });
  }));

test('case 46: with the last valid spec deleted too, status says that backups have stopped', () =>
  story(WITH_BACKUPS, async (simulation) => {
    const { user } = simulation;
    user.edit({ maintenanceWindows: [{ start: '01:00', end: '02:00', timeZone: 'Mars/Olympus' }] });
    user.delete('ConfigMap', 'db.spec');
    simulation.killOperator();
    await says(simulation, /timeZone.*backups and repairs have stopped/);
    expect(user.condition('Stalled').reason).toBe('InvalidSpec');
    user.edit({ maintenanceWindows: null });
  }));

test('case 47: a primary whose clock is a minute behind is not taken for lost', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    world.skewMs = -60_000;
    world.store('leader', { renewTime: world.renewTime() });
    for (let round = 0; round < 12; round++) {
      if (round === 6) simulation.killOperator();
      await simulation.wait(5);
      expect(user.condition('Available').status).toBe('True');
    }
  }));

test('case 49: a paused cluster lists a DROP DATABASE that resuming would run', () =>
  story({}, async (simulation) => {
    const { user } = simulation;
    user.pause('reconcile');
    await says(simulation, /^Paused/);
    user.edit({ databases: [{ name: 'app', ensure: 'absent' }] });
    await says(simulation, /Held back: (?!nothing)/);
    expect(user.status.step).toContain('drop the database app');
    user.edit({ databases: null });
    user.pause(undefined);
  }));

test('case 71: a quota that refuses the pod is quoted, with the default request that it refuses', () =>
  story({}, async (simulation) => {
    simulation.world.afflict('the quota is used up', HOUR);
    simulation.user.delete('Pod', `${replicaOf(simulation)}-0`);
    expect(await stall(simulation)).toMatch(
      /exceeded quota: team.*default requests of 100m and 512Mi.*Raise the quota/,
    );
    simulation.world.cure('the quota is used up');
  }));

test('case 78: an operation waits for the effects of a deleted one that it was queued behind', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    const replica = replicaOf(simulation);
    user.mayRestart.add(replica);
    user.request({ type: 'Restart', instance: replica });
    const statusOf = user.request({ type: 'Switchover', instance: replica });
    await simulation.until('the replica is down', () => statusOf().phase && !world.working(replica));
    user.delete('PostgresOperation', 'run-1');
    await simulation.until('the switchover has ended', () => statusOf().finishedAt);
    expect(statusOf()).toMatchObject({ phase: 'Succeeded' });
  }));

test('case 78: the role Secrets of an earlier cluster of the name go with the volumes', () =>
  withCluster({}, async (simulation) => {
    const { world, user } = simulation;
    const earlier = world.api.get('Secret', 'db-role-app');
    const labels = { ...earlier.metadata.labels, 'howdah.dev/cluster-uid': 'earlier' };
    user.edit({ deletionPolicy: { volumes: 'Delete' } });
    await user.ready();
    world.api.create({
      ...earlier,
      metadata: {
        name: 'db-role-old',
        labels,
        annotations: { ...earlier.metadata.annotations, 'howdah.dev/role-name': 'old' },
      },
    });
    world.client.acknowledged.length = 0;
    world.client.step = () => undefined;
    user.delete('PostgresCluster', 'db');
    await simulation.until('it is gone', () => !world.cluster);
    expect(world.api.get('Secret', 'db-role-old')).toBeUndefined();
  }));

test('a restore with no target fails, and keeps the commits that cannot be archived', () =>
  story(WITH_BACKUPS, async (simulation) => {
    const { world, user } = simulation;
    const { dataID } = user.status;
    world.afflict('the archiver is stuck', HOUR);
    const statusOf = user.request({ type: 'Restore', dataID });
    await simulation.until('it has ended', () => statusOf().finishedAt);
    expect(statusOf()).toMatchObject({ phase: 'Failed', message: expect.stringMatching(/not archived/) });
    world.cure('the archiver is stuck');
    await user.ready();
    expect(user.status.dataID).toBe(dataID);
  }));
