import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { trustedBy } from '../../support/certificates.ts';
import { ADDRESSES, HostedDatabase, member, onHost } from '../../support/hosted.ts';
import { planAndApply } from '../../support/howdah.ts';
import { eventually, kubectl, remove, run } from '../../support/kube.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret, secretTexts } from '../../support/secrets.ts';

describe.concurrent('hosts', () => {
  test('are checked together before any change, and other data is left alone', async ({ createOn, namespace }) => {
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
    // The replicas stopped first, so Patroni cannot know that they have everything.
    const { dataID, step } = await db.shows({ step: expect.stringMatching(/accept the loss with a Failover/) });
    const [, instance] = /the best, (\S+),/.exec(step);
    expect(await db.operate({ type: 'Failover', instance, dataID, acceptDataLoss: true })).toMatch(/^Succeeded/);
    await db.shows({ Ready: 'True', readyInstances: '3/3', primary: instance });
    expect(await rowsOf(db)).toBe('row');

    await db.annotate({ 'howdah.dev/pause': 'true' });
    await db.shows({ state: 'Paused' });
    await onHost('b', `rm ${db.dataPath}/owner`);
    await db.delete();
    expect(await kubectl('-n', namespace, 'get', 'events')).toMatch(/may be left on 10.77.0.22\./);
  });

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

  test('get back a stopped container, an edited file, lost data and a new CA, and serve metrics', async ({
    createOn,
  }) => {
    const db = await createOn('hosts', 5, { monitoring: {}, logTables: true });
    const { primary, replica } = await db.pair();
    const [on, path, before] = [db.memberOf(replica), db.dataPath, await db.incarnations()];
    await commit(db, 'row');
    await eventually(async () => {
      const { subsets } = await db.get('Endpoints', 'db-metrics');
      expect(subsets[0].addresses).toHaveLength(2);
      for (const { ip } of subsets[0].addresses)
        expect(await (await fetch(`http://${ip}:${subsets[0].ports[0].port}/metrics`)).text()).toContain('\npg_up 1');
    });
    expect(await db.psql(primary, 'SELECT count(*) > 0 FROM howdah.log', 'postgres')).toBe('t');

    const files = (name) =>
      onHost(
        name,
        `cd ${path} && cat owner files/tls/tls.crt files/host/host.json records/StatefulSet.* | cut -c1-9 | wc -l; cat owner files/tls/tls.crt`,
      );
    const sound = await files(db.memberOf(primary));
    await onHost(
      db.memberOf(primary),
      `cd ${path} && for each in owner files/tls/tls.crt files/host/host.json records/*; do echo edited >$each; done`,
    );
    await onHost(on, `docker stop ${db.container(replica)} howdah.${db.namespace}.db.vip`);
    await onHost('c', `docker rm -f howdah.${db.namespace}.db.etcd && rm -rf ${path}/etcd`);
    await eventually(async () => expect(await files(db.memberOf(primary))).toBe(sound));
    await eventually(async () => expect(await db.containersOn(on)).toEqual([`${replica}-0`, 'etcd', 'vip']));
    await db.voters('c', ['a', 'b', 'c']);
    await db.ready();

    await onHost(on, `mv ${path}/volumes/${replica} ${path}/gone && rm -rf ${path}/gone || true`);
    await eventually(async () => expect(await db.volumes()).toContain(`${replica}.2`));
    await db.shows({ Ready: 'True', primary });

    const ca = (await db.secret())['ca.crt'];
    await remove('Secret', db.namespace, 'db.ca');
    await eventually(async () => expect(await trustedBy(db)).toBe(2));
    await eventually(async () => expect(await trustedBy(db)).toBe(1), 400);
    expect((await db.secret())['ca.crt']).not.toBe(ca);
    await db.shows({ Ready: 'True', primary });
    expect([await rowsOf(db), (await db.incarnations())[primary]]).toEqual(['row', before[primary]]);
    expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
  });
});
