import { expect } from 'vitest';
import { instanceOnSpareNode, withBrokenNode } from './faults.ts';
import { eventually, remove } from './kube.ts';

/** From Patroni's own store, since the operator may be stopped. */
async function roles(db) {
  const read = async (key) => (await db.get('ConfigMap', `${db.name}.patroni-${key}`)).metadata.annotations;
  const [lock, sync] = [await read('leader'), await read('sync')];
  expect(sync.leader).toBe(lock.leader);
  return { primary: lock.leader.replace(/-0$/, ''), standby: sync.sync_standby.replace(/-0$/, '') };
}

export function allStream(db, count = 3) {
  return eventually(async () => {
    const now = await roles(db);
    expect(await db.psql(now.primary, "SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'")).toBe(
      `${count - 1}`,
    );
    expect(await db.endpoints('ro')).toHaveLength(count - 1);
    return now;
  });
}

export async function deletePrimary(db, writer, operator) {
  const { primary } = await allStream(db);
  const [since, before] = [Date.now(), writer.server];
  await remove('Pod', db.namespace, `${primary}-0`);
  await writer.progresses(before);
  console.log(
    `Primary's pod deleted, operator ${operator}: writes resumed after ${writer.longestGap(since).toFixed(1)} s`,
  );
  await allStream(db);
}

/** A client beside the primary, on its side of the cut. It gives the time of each acknowledgement, by this machine's clock. */
async function startStrandedClient(db, instance) {
  await db.query('CREATE TABLE IF NOT EXISTS stranded (id int)');
  const loop = `for id in $(seq 300); do
    [ ! -e /tmp/enough ] || break
    timeout -s KILL 2 psql -XAtq -d app -c "INSERT INTO stranded VALUES ($id)" 2>/tmp/warnings && [ ! -s /tmp/warnings ] && echo "$id $(date +%s%3N)"
    sleep 0.3
  done >/tmp/acknowledged`;
  await db.exec(instance, ['bash', '-c', `rm -f /tmp/enough; setsid bash -c "$0" </dev/null &>/dev/null &`, loop]);
  await eventually(async () => expect(await db.exec(instance, ['cat', '/tmp/acknowledged'])).not.toBe(''));
  return async () => {
    const lines = await eventually(() => db.exec(instance, ['bash', '-c', 'touch /tmp/enough; cat /tmp/acknowledged']));
    return lines.split('\n').map((line) => ({ id: Number(line.split(' ')[0]), at: Number(line.split(' ')[1]) }));
  };
}

/** The primary must be on the spare node. */
export async function cutOffPrimary(db, writer, operator) {
  const { primary } = await allStream(db);
  expect(primary).toBe(await instanceOnSpareNode(db));
  const strandedCommits = await startStrandedClient(db, primary);
  const [since, before] = [Date.now(), writer.server];

  await withBrokenNode('cut', async () => {
    await writer.progresses(before);
    console.log(
      `Primary's node cut off, operator ${operator}: writes resumed after ${writer.longestGap(since).toFixed(1)} s`,
    );
    const successor = (await eventually(() => roles(db))).primary;
    expect(successor).not.toBe(primary);
    // By the label, and not because the node has turned NotReady by now.
    await eventually(async () => expect((await db.pod(primary)).metadata.labels['howdah.dev/role']).toBeUndefined());
    await eventually(async () => expect(await db.endpoints('rw')).toEqual([successor]));
    if (operator === 'up') await db.shows({ primary: successor, Available: 'True' });
  });

  await allStream(db);
  expect(await db.psql(primary, 'SELECT pg_is_in_recovery()')).toBe('t');
  const stranded = await strandedCommits();
  const takeover = writer.acknowledged.find(({ at, by }) => at > since && by !== before).at;
  expect(stranded.filter(({ at }) => at >= takeover)).toEqual([]);
  const kept = (await db.query('SELECT id FROM stranded')).map(({ id }) => id);
  expect(kept).toEqual(expect.arrayContaining(stranded.map(({ id }) => id)));
}
