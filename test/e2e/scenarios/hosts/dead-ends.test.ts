import { expect } from 'vitest';
import { ADDRESSES, onHost } from '../../support/hosted.ts';
import { eventually, throughout } from '../../support/kube.ts';
import { commit, ROWS } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';

const PAUSE = 'howdah.dev/pause';

test.concurrent('cases 40 and 44: a switchover that a firewall prevents fails, stalls a change, and never comes later', async ({
  createOn,
  onTestFinished,
}) => {
  const db = await createOn('hosts', 15);
  const { primary, replica } = await db.pair();
  const rule = `INPUT -p tcp -s ${ADDRESSES[db.memberOf(primary)]} --dport ${db.ports.patroni} -j REJECT`;
  const open = () => onHost(db.memberOf(replica), `iptables -D ${rule} || true`);
  onTestFinished(open);
  await onHost(db.memberOf(replica), `iptables -A ${rule}`);

  const operation = await db.request({ type: 'Switchover' });
  const etcdctl = (line) => onHost('a', db.etcdctl(line));
  // As a request stays that Patroni has put off.
  const putOff = { leader: `${primary}-0`, member: `${replica}-0`, scheduled_at: '2100-01-01T00:00:00+00:00' };
  await etcdctl(`put /howdah/patroni/failover '${JSON.stringify(putOff)}'`);
  expect(await db.outcome(operation)).toMatchObject({
    phase: 'Failed',
    message: expect.stringMatching(/No switchover within 2 minutes.*Patroni says/),
  });
  expect(await etcdctl('get --print-value-only /howdah/patroni/failover')).not.toContain(replica);
  await open();
  await throughout(10, async () => expect(await db.psql(primary, 'SELECT pg_is_in_recovery()')).toBe('f'));

  await onHost(db.memberOf(replica), `iptables -A ${rule}`);
  await db.edit({ resources: { limits: { memory: '1Gi' } } });
  await db.shows({ Stalled: 'True', Available: 'True', step: expect.stringMatching(/stays the primary/) }, 360);
  await open();
  await db.shows({ Ready: 'True', Stalled: 'False', primary: replica }, 360);
});

test.concurrent("cases 42 and 43: it wakes without the last primary's data, and gives up a rebuild that keeps failing", async ({
  createOn,
}) => {
  const db = await createOn('hosts', 16);
  const { primary: former, replica: primary } = await db.pair();
  await commit(db, 'kept');
  const onItsHost = (line) => onHost(db.memberOf(former), `cd ${db.dataPath}/volumes && ${line}`);
  await db.annotate({ [PAUSE]: 'hibernate' });
  await db.shows({ state: 'Paused', step: expect.stringMatching(/^Hibernating/) });
  await onItsHost(`rm -r ${former}`);
  await db.annotate({ [PAUSE]: null });
  await db.shows({ Ready: 'True', Redundant: 'True', primary });
  expect(await db.psql(former, ROWS)).toBe('kept');

  // PostgreSQL does not start beside this file, which leaves time to damage each clone.
  await db.exec(primary, ['bash', '-c', 'touch "$PGDATA/recovery.conf"']);
  const old = await onItsHost('ls');
  await db.request({ type: 'Rebuild', instance: former });
  await eventually(async () => {
    await onItsHost(`find . -path ./${old} -prune -o -name pg_control -size +0 -exec truncate -s 0 {} +`);
    expect(await db.status()).toMatchObject({ Stalled: 'True', step: expect.stringMatching(/has failed 3 times/) });
  }, 360);
  await eventually(async () => expect((await onItsHost('ls')).split('\n')).toEqual([old, expect.any(String)]));
  await db.exec(primary, ['bash', '-c', 'rm "$PGDATA/recovery.conf"']);
  expect(await db.operate({ type: 'Rebuild', instance: former })).toMatch(/^Succeeded/);
  expect(await db.psql(former, ROWS)).toBe('kept');
});
