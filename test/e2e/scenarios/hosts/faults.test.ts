import { expect } from 'vitest';
import { ADDRESSES, member, onHost } from '../../support/hosted.ts';
import { eventually, local, throughout } from '../../support/kube.ts';
import { restartOperator, scaleOperator } from '../../support/operator.ts';
import { commit, ROWS } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';

const ALL = ['a', 'b', 'c'];
const each = (verb, names) => Promise.all(names.map((name) => local(verb, ADDRESSES[name])));

function allStream(db) {
  return eventually(async () => {
    const [holder, ...others] = await db.holders('rw');
    const states =
      "SELECT string_agg(sync_state, ' ' ORDER BY sync_state) FROM pg_stat_replication WHERE state = 'streaming'";
    expect([others, await db.psql(`db-${holder}`, states)]).toEqual([[], 'async sync']);
    return holder;
  });
}

/** Until the rows come from another server. Through a virtual IP, all have one address. */
async function movesFrom(db, writer, old) {
  const since = Date.now();
  await eventually(async () => {
    const holders = await db.holders(
      'rw',
      ALL.filter((name) => name !== old),
    );
    expect(holders).toHaveLength(1);
  });
  await writer.progresses();
  return writer.longestGap(since).toFixed(1);
}

test('with Kubernetes and the operator stopped, hosts survive a cut, a frozen Patroni and a reboot of all', async ({
  createOn,
  startWriter,
}) => {
  const db = await createOn('hosts', 6, { instances: 3 });
  await db.ready();
  const writer = await startWriter(db, { everyMs: 10 });
  await scaleOperator(0);
  await local('api', 'stop');
  try {
    const first = await allStream(db);
    await each('cut', [first]);
    console.log(`Primary's host cut off: writes resumed after ${await movesFrom(db, writer, first)} s`);
    await each('heal', [first]);

    const second = await allStream(db);
    expect(await db.psql(`db-${first}`, 'SELECT pg_is_in_recovery()')).toBe('t');
    await db.exec(`db-${second}`, ['bash', '-c', "kill -STOP $(cut -d' ' -f1 /proc/1/task/1/children)"]);
    await eventually(async () => expect(await db.holders('rw')).not.toContain(second));
    await movesFrom(db, writer, second);
    await throughout(5, async () => expect(await db.holders('rw')).toHaveLength(1));

    const third = await allStream(db);
    await onHost(third, `docker stop ${db.container(`db-${third}`)}`);
    await movesFrom(db, writer, third);
    expect(await db.holders('rw')).not.toContain(third);

    await each('power-off', ALL);
    // The first voter stays down at first, as Patroni would only ask that one.
    await each('power-on', ['b', 'c']);
    await eventually(async () => expect(await db.psql('db-b', 'SELECT 1')).toBe('1'));
    await each('power-on', ALL);
    await allStream(db);
    await writer.progresses();
  } finally {
    // A host that is off has no link to heal.
    await Promise.allSettled(ALL.map((name) => each('heal', [name])));
    await each('power-on', ALL);
    await local('api', 'start');
    await scaleOperator(1);
  }
  await db.ready();
  expect(await writer.lostRows()).toEqual([]);
});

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
  startWriter,
}) => {
  const db = await createOn('hosts', 7, { instances: 3 });
  await db.shows({ Ready: 'True', primary: 'db-a' });
  const [writer, steps] = [await startWriter(db), await db.watchSteps()];
  try {
    await each('power-off', ['c']);
    await restartOperator();
    await db.shows({
      Available: 'True',
      readyInstances: '2/3',
      step: expect.stringMatching(/10.77.0.23 cannot be reached/),
    });
    expect(await steps()).toEqual([]);

    await db.change({ hosts: { members: ['a', 'b', 'd'].map((name) => member(name)) } });
    await db.voters('a', ['a', 'b', 'd']);
    await db.warned(/may be left on 10.77.0.23/);
    await each('power-on', ['c']);
    await throughout(15, async () =>
      expect(await db.psql('db-a', 'SELECT count(*) FROM pg_stat_replication')).toBe('2'),
    );

    // Two voters of three are gone for good.
    await each('power-off', ['b', 'd']);
    await db.change({ hosts: { members: [member('a')] } }, 400);
    await writer.progresses();
    expect(await writer.lostRows()).toEqual([]);

    await each('cut', ['a']);
    await db.delete();
  } finally {
    await each('heal', ['a']);
    await each('power-on', Object.keys(ADDRESSES));
  }
});

test('when the only voter is gone for good, etcd is made anew and the replica takes over', async ({ createOn }) => {
  const db = await createOn('hosts', 7, { hosts: { members: [member('a'), member('b')] } });
  await db.shows({ Ready: 'True', primary: 'db-a' });
  await commit(db, 'row');
  try {
    await each('power-off', ['a']);
    await db.change({ hosts: { members: [member('b')] } });
    await commit(db, 'more');
    expect(await db.psql('db-b', ROWS)).toBe('row more');
  } finally {
    await each('power-on', ['a']);
  }
});
