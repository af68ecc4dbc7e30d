import { beforeAll, expect } from 'vitest';
import { ADDRESSES, member, onEachHost, onHost } from '../../support/hosted.ts';
import { throughout } from '../../support/kube.ts';
import { lock } from '../../support/locks.ts';
import { commit, ROWS } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';

// No other test uses the hosts meanwhile.
beforeAll(() => lock('hosts', 'exclusive'), 1_200_000);

test('a host with no Docker, a full disk or a dropped connection is named, and holds up no other cluster', async ({
  createOn,
  namespace,
}) => {
  const dataPath = `/var/lib/${namespace}-db`;
  await onHost('b', `mkdir ${dataPath} && mount -t tmpfs -o size=600m none ${dataPath}`);
  const mend = () => onHost('b', '[ ! -L /usr/local/bin/hidden ] || mv /usr/local/bin/hidden /usr/local/bin/docker');
  try {
    const db = await createOn('hosts', 8);
    await db.shows({ Ready: 'True', primary: 'db-a' });
    await commit(db, 'row');
    const [before, steps] = [await db.incarnations(), await db.watchSteps()];
    await onHost('b', 'mv /usr/local/bin/docker /usr/local/bin/hidden');
    await db.shows({
      Available: 'True',
      Ready: 'False',
      step: expect.stringMatching(/10.77.0.22, Docker does not work/),
    });
    await (await createOn('pods', 0, { instances: 1 }, 'other')).ready();
    await mend();

    await onHost('b', `cat /dev/zero >${dataPath}/filler || true`);
    await db.shows({ Available: 'True', step: expect.stringMatching(/10.77.0.22, the disk is full/) });
    await onHost('b', `rm ${dataPath}/filler`);
    await db.ready();
    expect([await steps(), (await db.incarnations())['db-a']]).toEqual([[], before['db-a']]);

    const operation = await db.request({ type: 'Rebuild', instance: 'db-b' });
    // The host has a PID namespace of its own, and these are its sshd's sessions.
    const drop = 'for pid in $(pgrep -P "$(cat /run/sshd.pid)"); do [ "$pid" = "$PPID" ] || kill -9 "$pid"; done; true';
    for (let round = 0; round < 12; round++) await onHost('b', `sleep 0.5; ${drop}`).catch(() => undefined);
    expect((await db.outcome(operation)).phase).toBe('Succeeded');
    expect(await db.psql('db-b', ROWS)).toBe('row');
    await db.delete();
  } finally {
    await mend();
    await onHost('b', `umount --lazy ${dataPath}`);
  }
});

test('a dead host is unknown, can be replaced, stays out when it is back, and holds no deletion', async ({
  createOn,
  operator,
  startWriter,
}) => {
  const db = await createOn('hosts', 7, { instances: 3 });
  await db.shows({ Ready: 'True', primary: 'db-a' });
  const [writer, steps] = [await startWriter(db), await db.watchSteps()];
  try {
    await onEachHost('power-off', ['c']);
    await operator.restart();
    await db.shows({
      Available: 'True',
      readyInstances: '2/3',
      step: expect.stringMatching(/10.77.0.23 cannot be reached/),
    });
    expect(await steps()).toEqual([]);

    await db.change({ hosts: { members: ['a', 'b', 'd'].map((name) => member(name)) } });
    await db.voters('a', ['a', 'b', 'd']);
    await db.warned(/may be left on 10.77.0.23/);
    await onEachHost('power-on', ['c']);
    await throughout(15, async () =>
      expect(await db.psql('db-a', 'SELECT count(*) FROM pg_stat_replication')).toBe('2'),
    );

    // Two voters of three are gone for good.
    await onEachHost('power-off', ['b', 'd']);
    await db.change({ hosts: { members: [member('a')] } }, 400);
    await writer.progresses();
    expect(await writer.lostRows()).toEqual([]);

    await onEachHost('cut', ['a']);
    await db.delete();
  } finally {
    await onEachHost('heal', ['a']);
    await onEachHost('power-on', Object.keys(ADDRESSES));
  }
});

test('when the only voter is gone for good, etcd is made anew and the replica takes over', async ({ createOn }) => {
  const db = await createOn('hosts', 7, { hosts: { members: [member('a'), member('b')] } });
  await db.shows({ Ready: 'True', primary: 'db-a' });
  await commit(db, 'row');
  try {
    await onEachHost('power-off', ['a']);
    await db.change({ hosts: { members: [member('b')] } });
    await commit(db, 'more');
    expect(await db.psql('db-b', ROWS)).toBe('row more');
  } finally {
    await onEachHost('power-on', ['a']);
  }
});
