import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { ADDRESSES, HostedDatabase, member, onHost } from '../../support/hosted.ts';
import { eventually, kubectl, run } from '../../support/kube.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret, secretTexts } from '../../support/secrets.ts';

describe('hosts', () => {
  test('are checked together before any change, and other data is left alone', async ({
    sandbox,
    createOn,
    namespace,
  }) => {
    await sandbox.useHosts();
    const { dataPath } = new HostedDatabase(namespace, 'db', 3);
    const good = await secretTexts('default', 'hosts');
    await putSecret(namespace, 'unknown', { ...good, knownHosts: '' });
    await putSecret(namespace, 'wrong', { username: 'admin', password: 'wrong', knownHosts: good.knownHosts });
    await onHost('c', `mkdir ${dataPath} && echo theirs >${dataPath}/PG_VERSION`);
    const members = [
      member('a', { credentialsSecret: 'unknown' }),
      member('b', { credentialsSecret: 'wrong' }),
      member('c'),
      member('d'),
      { name: 'e', address: '10.77.0.29' },
    ];
    const db = await createOn('hosts', 3, { hosts: { members } });
    await db.shows({
      state: 'Failed',
      step: expect.stringMatching(
        /\.21 shows the host key SHA256:.*\.22 refuses the login of admin.*\.23, \S+ is not empty.*\.29 cannot be reached/,
      ),
    });
    expect(await onHost('d', `ls ${dataPath} 2>&1 || true`)).toMatch(/No such file/);
    expect(await onHost('c', `ls ${dataPath}`)).toBe('PG_VERSION');

    const two = [member('a', { credentialsSecret: 'hosts-password' }), member('b')];
    await db.apply({ hosts: { members: two, virtualIPs: {} } });
    await db.shows({ Ready: 'True', hostWarning: expect.stringMatching(/one voter.*no failover/) });
    expect(await db.operate({ type: 'Switchover' })).toBe('Succeeded: db-b is the primary');
    const { uri, host } = await db.secret();
    expect(host).toBe(`${ADDRESSES.a},${ADDRESSES.b}`);
    expect(await run('psql', [uri, '-XAtqc', 'CREATE TABLE kept AS SELECT 7; SELECT inet_server_addr()'])).toBe(
      ADDRESSES.b,
    );

    const other = await createOn('hosts', 3, { hosts: { members: [member('a')], dataPath } }, 'other');
    await other.shows({
      state: 'Failed',
      step: expect.stringMatching(/something listens on the ports.*belongs to the cluster \S+\/db/),
    });
    await other.delete();

    await db.delete();
    expect([await db.containersOn('a', '--all'), await db.volumes()]).toEqual([[], ['db-a', 'db-b']]);
    await db.apply({ hosts: { members: two, virtualIPs: {} } });
    expect(await db.ready()).toMatchObject({ primary: 'db-b' });
    expect(await run('psql', [(await db.secret()).uri, '-XAtc', 'TABLE kept'])).toBe('7');
  });

  test('run examples/hosts.yaml, log in on another port with sudo, and wake from hibernation without a volume', async ({
    createOn,
    namespace,
  }) => {
    const { hosts } = parse(readFileSync('examples/hosts.yaml', 'utf8')).spec;
    const db = await createOn('hosts', 0, { hosts });
    await db.shows({ Ready: 'True', readyInstances: '3/3', primary: 'db-a' });
    await commit(db, 'row');

    const { privateKey } = await secretTexts('default', 'hosts');
    const knownHosts = `[${ADDRESSES.c}]:2222 ${readFileSync(`${process.env.HOWDAH_LOCAL_STATE}/hosts/h3-key.pub`)}`;
    await putSecret(namespace, 'deploy', { username: 'deploy', privateKey, knownHosts });
    const members = [member('a'), member('b'), member('c', { credentialsSecret: 'deploy', ssh: { port: 2222 } })];
    const virtualIPs = { rw: { interface: 'eth0', routerID: 7 } };
    expect(await db.change({ hosts: { members, virtualIPs } })).toEqual([]);
    await eventually(async () => {
      const configured = await onHost('c', `docker exec howdah.${namespace}.db.vip sh -c 'cat /run/keepalived.conf'`);
      expect(configured).toMatch(/virtual_router_id 7\b/);
      expect(await onHost('c', "ss -Htn state established '( sport = :2222 )'")).not.toBe('');
    });

    await db.annotate({ 'howdah.dev/pause': 'hibernate' });
    await db.shows({ step: expect.stringMatching(/^Hibernating/) });
    await onHost('a', `rm -r ${db.dataPath}/volumes/db-a`);
    await db.annotate({ 'howdah.dev/pause': null });
    await db.shows({ Ready: 'True', readyInstances: '3/3', primary: expect.stringMatching(/db-[bc]/) });
    expect(await rowsOf(db)).toBe('row');

    await db.annotate({ 'howdah.dev/pause': 'true' });
    await db.shows({ state: 'Paused' });
    await onHost('b', `rm ${db.dataPath}/owner`);
    await db.delete();
    expect(await kubectl('-n', namespace, 'get', 'events')).toMatch(/may be left on 10.77.0.22\./);
  });
});
