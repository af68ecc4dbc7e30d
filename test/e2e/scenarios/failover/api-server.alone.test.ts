import { expect } from 'vitest';
import { onEachHost, onHost } from '../../support/hosted.ts';
import { eventually, local, sleep, throughout } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

const ALL = ['a', 'b', 'c'];

function allHostsStream(db) {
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

async function cutOffHost(db, writer) {
  const holder = await allHostsStream(db);
  await onEachHost('cut', [holder]);
  console.log(`Primary's host cut off: writes resumed after ${await movesFrom(db, writer, holder)} s`);
  await onEachHost('heal', [holder]);
  await allHostsStream(db);
  expect(await db.psql(`db-${holder}`, 'SELECT pg_is_in_recovery()')).toBe('t');
}

async function freezePatroni(db, writer) {
  const holder = await allHostsStream(db);
  await db.exec(`db-${holder}`, ['bash', '-c', "kill -STOP $(cut -d' ' -f1 /proc/1/task/1/children)"]);
  await eventually(async () => expect(await db.holders('rw')).not.toContain(holder));
  // The watchdog restarts it at about the time of the election, which it may then win.
  await allHostsStream(db);
  await writer.progresses();
  await throughout(5, async () => expect(await db.holders('rw')).toHaveLength(1));
}

async function stopContainerAndRebootAll(db, writer) {
  const holder = await allHostsStream(db);
  await onHost(holder, `docker stop ${db.container(`db-${holder}`)}`);
  await movesFrom(db, writer, holder);
  expect(await db.holders('rw')).not.toContain(holder);

  await onEachHost('power-off', ALL);
  // The first voter stays down at first, as Patroni would only ask that one.
  await onEachHost('power-on', ['b', 'c']);
  await eventually(async () => expect(await db.psql('db-b', 'SELECT 1')).toBe('1'));
  await onEachHost('power-on', ALL);
  await allHostsStream(db);
  await writer.progresses();
}

test('while the API server stops, hangs and flaps, pods take writes, and hosts with no operator survive a cut, a frozen Patroni and a reboot of all', async ({
  sandbox,
  startWriter,
}) => {
  const pods = await sandbox.create({ instances: 3 }, 'pods');
  // Only the hosts get this one. The pods' operator has to live through the outages.
  const operator = await sandbox.installOperator();
  const hosts = await sandbox.createOn('hosts', 6, { instances: 3 });
  const [{ primary }] = await Promise.all([pods.ready(), hosts.ready()]);
  // By address: this is about the database, not about DNS.
  const podWriter = await startWriter(pods, {
    target: { host: (await pods.get('Service', 'pods-rw')).spec.clusterIP },
  });
  const hostWriter = await startWriter(hosts, { everyMs: 10 });
  const before = await pods.incarnations();
  const timeline = () =>
    pods.psql(primary, 'SELECT pg_postmaster_start_time(), timeline_id FROM pg_control_checkpoint()');
  const started = await timeline();

  // The first two outlast Patroni's lock, and the operator's Lease.
  const outages = [
    ['stop', 30, 'start', [cutOffHost, stopContainerAndRebootAll]],
    ['freeze', 30, 'thaw', [freezePatroni]],
    ['freeze', 4, 'thaw', []],
    ['stop', 1, 'start', []],
  ];
  const liveThrough = async ([fault, seconds, cure, hostFaults]) => {
    await local('api', fault);
    try {
      const lasted = sleep(seconds * 1000);
      for (const strike of hostFaults) await strike(hosts, hostWriter);
      await lasted;
      await podWriter.progresses();
    } finally {
      await local('api', cure);
    }
  };
  await operator.scale(0);
  try {
    for (const outage of outages) await liveThrough(outage);
  } finally {
    // A host that is off has no link to heal.
    await Promise.allSettled(ALL.map((name) => onEachHost('heal', [name])));
    await onEachHost('power-on', ALL);
  }
  await eventually(() => operator.scale(1));

  // Only a working watch sees this edit.
  await eventually(() => pods.edit({ port: 5433 }));
  await pods.shows({ Ready: 'True', primary });
  await pods.edit({ port: 5432 });
  await Promise.all([pods.ready(), hosts.ready()]);
  expect([await podWriter.lostRows(), await hostWriter.lostRows()]).toEqual([[], []]);
  expect(await eventually(timeline)).toBe(started);
  expect(await pods.incarnations()).toEqual(before);
});
