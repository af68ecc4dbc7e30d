import { expect, test } from 'vitest';
import { append } from './model/data.ts';
import { claimsOf, HOUR, replicaOf, says, stall, story } from './story.ts';
import { WITH_BACKUPS } from './user.ts';

test('case 35: claims that come back before their data get no new database', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    user.delete('PostgresCluster', 'db');
    await simulation.until('it is gone', () => !world.cluster);
    const saved = [...world.volumes.values()].map((volume) => ({ volume, data: volume.data }));
    const acknowledged = world.client.acknowledged.splice(0);
    for (const { volume } of saved) volume.data = undefined;
    user.create();
    await says(simulation, /Every volume is empty/);
    await simulation.wait(20);
    expect(saved.filter(({ volume }) => volume.data)).toEqual([]);
    for (const { volume, data } of saved) volume.data = data;
    world.client.acknowledged.push(...acknowledged);
  }));

test('case 37: a replica that is Pending keeps its zonal volume', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    const [replica, claims] = [replicaOf(simulation), claimsOf(world)];
    world.afflict('the zone has no room', HOUR);
    world.api.patch('PersistentVolumeClaim', replica, {
      metadata: { annotations: { 'volume.kubernetes.io/selected-node': 'gone' } },
    });
    user.delete('Pod', `${replica}-0`);
    expect(await stall(simulation)).toMatch(/Insufficient cpu.*Add a node/);
    expect(claimsOf(world)).toEqual(claims);
    world.cure('the zone has no room');
  }));

test('case 38: a claim that was grown by hand keeps its size, even through a rebuild', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    const [replica, claims] = [replicaOf(simulation), claimsOf(world)];
    world.api.patch('PersistentVolumeClaim', replica, { spec: { resources: { requests: { storage: '3Gi' } } } });
    await simulation.wait(40);
    expect(claimsOf(world)).toEqual(claims);
    await user.operate({ type: 'Rebuild' }, () => replica);
    expect(world.api.get('PersistentVolumeClaim', `${replica}.2`).status.capacity.storage).toBe('3072Mi');
  }));

test('case 41: a replica with WAL of its own on the same timeline is named, and keeps it', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    const [replica, claims] = [replicaOf(simulation), claimsOf(world)];
    const container = world.containers.get(`${replica}-0`);
    container.volume.cannotRewind = true;
    append(container.volume.data);
    container.crash();
    expect(await stall(simulation, 1)).toMatch(/diverged.*same timeline.*may hold commits/);
    world.afflict('old WAL is gone', HOUR);
    simulation.killOperator();
    await simulation.wait(90);
    expect([claimsOf(world), user.status.step]).toEqual([claims, expect.stringMatching(/may hold commits/)]);
    world.cure('old WAL is gone');
    await user.operate({ type: 'Rebuild' }, () => replica);
  }));

test('case 43: a Rebuild whose new volume cannot be attached fails, and holds up no other operation', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    const replica = replicaOf(simulation);
    world.afflict('volumes do not attach', HOUR);
    user.mayRestart.add(replica);
    const statusOf = user.request({ type: 'Rebuild', instance: replica });
    await stall(simulation);
    await simulation.until('it has ended', () => statusOf().finishedAt);
    expect(statusOf()).toMatchObject({ phase: 'Failed', message: expect.stringMatching(/Multi-Attach error/) });
    world.cure('volumes do not attach');
  }));

test('case 43: a restore whose data is slow to start fails, says why, and leaks no claim', () =>
  story(WITH_BACKUPS, async (simulation) => {
    const { world, user } = simulation;
    const statusOf = user.request({ type: 'Restore', dataID: user.status.dataID });
    await simulation.until('it swaps volumes', () => user.status.restore?.stage === 'swapping');
    world.afflict('volumes do not attach', HOUR);
    await stall(simulation);
    await simulation.until('it has ended', () => statusOf().finishedAt);
    expect(statusOf().message).toMatch(/does not start.*Multi-Attach error/);
    expect(claimsOf(world)).toHaveLength(6);
    world.cure('volumes do not attach');
    await simulation.until('the old claims are gone', () => claimsOf(world).length === 3);
  }));

test('case 43: a rebuild that keeps failing stops, says why, and leaks no claim', () =>
  story({}, async (simulation) => {
    const { world, user } = simulation;
    const replica = replicaOf(simulation);
    world.afflict('clones are corrupt', HOUR);
    simulation.onSteps = () => user.mayRestart.add(replica);
    user.request({ type: 'Rebuild', instance: replica, dataID: user.status.dataID });
    expect(await stall(simulation)).toMatch(/has failed 3 times.*incorrect checksum in control file/);
    await simulation.wait(60);
    expect(claimsOf(world).filter((name) => name.startsWith(replica))).toEqual([replica, `${replica}.4`]);
    world.cure('clones are corrupt');
    await user.operate({ type: 'Rebuild' }, () => replica);
    expect(claimsOf(world)).toHaveLength(3);
  }));

test("case 45: a resize that the driver refuses is told in the driver's words", () =>
  story({}, async (simulation) => {
    simulation.world.afflict('the driver refuses to resize', HOUR);
    simulation.user.edit({ storage: { size: '2Gi' } });
    expect(await stall(simulation)).toMatch(/does not grow to 2Gi: rpc error: the modification limit/);
    simulation.world.cure('the driver refuses to resize');
  }));

test('case 45: so is a volume that cannot be attached', () =>
  story({}, async (simulation) => {
    simulation.world.afflict('volumes do not attach', HOUR);
    simulation.user.delete('Pod', `${replicaOf(simulation)}-0`);
    expect(await stall(simulation)).toMatch(/cannot be used: Multi-Attach error/);
    simulation.world.cure('volumes do not attach');
  }));
