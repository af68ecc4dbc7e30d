import { describe, expect } from 'vitest';
import { ADDRESSES, member, onHost } from '../../support/hosted.ts';
import { planAndApply } from '../../support/howdah.ts';
import { eventually } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

describe('hosts', () => {
  test('are added, replaced and removed, and the port changes', async ({ createOn, startWriter }) => {
    const db = await createOn('hosts', 4, { hosts: { members: [member('a')] } });
    await db.ready();
    await eventually(async () => expect([await db.holders('rw'), await db.holders('ro')]).toEqual([['a'], ['a']]));
    const writer = await startWriter(db);
    await db.edit({ hosts: { members: [{ name: 'a', address: ADDRESSES.b }] } });
    await db.shows({
      Stalled: 'True',
      Available: 'True',
      step: expect.stringMatching(/^Every instance would have to/),
    });
    const become = (...members) => planAndApply(db, { hosts: { members } });

    expect(await become(member('a'), member('b'), member('c', { role: 'readReplica' }))).toEqual([]);
    await db.voters('a', ['a', 'b', 'c']);
    await eventually(async () => expect(await db.holders('ro')).toEqual([expect.stringMatching(/b|c/)]));
    expect(await db.operate({ type: 'Switchover', instance: 'db-c' })).toMatch(/never promoted/);

    const rest = [member('b'), member('c', { role: 'readReplica' })];
    expect(await become(member('d'), ...rest)).toEqual(['Switchover db-a', 'ScaleDown db-a']);
    await db.voters('b', ['b', 'c', 'd']);
    expect([await db.containersOn('a', '--all'), await onHost('a', `ls -A ${db.dataPath}`)]).toEqual([[], '']);

    expect(await db.operate({ type: 'Restart', instance: 'db-c' })).toBe('Succeeded: Restarted db-c');

    await db.edit({ hosts: { members: [member('d'), rest[0], { name: 'c', address: '10.77.0.29' }] } });
    await db.shows({ Stalled: 'True', readyInstances: '3/3', step: expect.stringMatching(/\.29 cannot be reached/) });
    expect(await become(member('d'), rest[0], member('c', { role: 'witness' }))).toEqual(['ScaleDown db-c']);
    await eventually(async () => expect(await db.containersOn('c', '--all')).toEqual(['etcd']));
    expect(await onHost('c', `ls ${db.dataPath}/files/tls`)).not.toMatch(/replication/);
    await writer.progresses();
    await writer.stop();

    await db.edit({ port: 2222 });
    await db.shows({
      readyInstances: '2/2',
      hostPort: db.port,
      step: expect.stringMatching(/listens on the port 2222/),
    });
    expect(await planAndApply(db, { port: db.port + 1 })).toHaveLength(3);
    expect((await db.secret()).port).toBe(String(db.port + 1));
    expect(await writer.lostRows()).toEqual([]);
  });
});
