import { describe, expect } from 'vitest';
import { trustedBy } from '../../support/certificates.ts';
import { onHost } from '../../support/hosted.ts';
import { eventually, remove } from '../../support/kube.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';

describe('hosts', () => {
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
