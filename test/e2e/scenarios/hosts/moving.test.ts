import { describe, expect } from 'vitest';
import { authority } from '../../../support/pki.ts';
import { activeState, openBrowser, screenshot } from '../../support/browser.ts';
import { fingerprintOf, servedTo } from '../../support/certificates.ts';
import { HostedDatabase, onHost } from '../../support/hosted.ts';
import { forwardVisualizer } from '../../support/howdah.ts';
import { eventually, throughout } from '../../support/kube.ts';
import { startRegistry } from '../../support/registry.ts';
import { commit, ROWS, rowsOf } from '../../support/rows.ts';
import { archived, backedUp, protectedBy, repositoryIn } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

describe('a cluster on hosts', () => {
  test("takes over from pods as their standby, with the user's certificate, in sight of the visualizer", async ({
    sandbox,
    createOn,
    namespace,
    onTestFinished,
  }) => {
    await sandbox.useHosts();
    const old = await backedUp(sandbox);
    const { repository } = old;
    await commit(old, 'a');
    const theirs = await authority('theirs');
    const addresses = Object.values(new HostedDatabase(namespace, 'far', 9).vips);
    const [first, second] = [await theirs.secretFor(addresses), await theirs.secretFor(addresses)];
    await putSecret(namespace, 'mine', first);
    const spec = { tls: { secretName: 'mine' }, backup: { repositories: [await repositoryIn(namespace, 'ours')] } };
    const { dataPath } = new HostedDatabase(namespace, 'far', 9);
    await onHost('b', `mkdir ${dataPath} && mount -t tmpfs -o size=600m none ${dataPath}`);
    const db = await createOn('hosts', 9, { ...spec, standby: { enabled: true, repository } }, 'far');
    const { primary, replica } = await db.pair();
    await commit(old, 'b');
    await archived(old, repository);
    await eventually(async () => expect(await db.psql(replica, ROWS)).toBe('a b'));

    await old.delete();
    await db.edit({ standby: { enabled: false } });
    await db.shows({ Ready: 'True', Archiving: 'True', primary });
    await commit(db, 'c');
    expect(await rowsOf(db)).toBe('a b c');

    await protectedBy(db);
    await onHost('b', `fallocate -l 100M ${dataPath}/filler`);
    expect(await db.operate({ type: 'Drill' })).toMatch(/^Failed.*would crowd the host's disk/);

    const [before, options] = [await db.incarnations(), await db.connectionOptions()];
    expect(await servedTo(options)).toBe(fingerprintOf(first['tls.crt']));
    await putSecret(namespace, 'mine', second);
    await eventually(async () => expect(await servedTo(options)).toBe(fingerprintOf(second['tls.crt'])));
    expect(await db.incarnations()).toEqual(before);

    const { page, errors, close } = await openBrowser(await forwardVisualizer(onTestFinished));
    onTestFinished(close);
    await page.locator('.row', { hasText: `${namespace}/far` }).click();
    await activeState(page, 'lifecycle.Running.serving').waitFor();
    await page.getByRole('region', { name: 'Members' }).getByText(`streams from ${primary}`).waitFor();
    await screenshot(page, 'hosts');
    expect(errors).toEqual([]);
  });

  test('pulls its image, and promotes a replica that may lack commits only when a Failover says so', async ({
    createOn,
    onTestFinished,
  }) => {
    const registry = await startRegistry();
    onTestFinished(registry.close);
    const db = await createOn('hosts', 10, { image: registry.image });
    await db.shows({ Ready: 'False', step: expect.stringMatching(/cannot pull the image|is down: .*404/) });
    registry.published = true;
    const { primary, replica } = await db.pair();

    await commit(db, 'kept');
    const release = await db.holdBack(replica, primary);
    await commit(db, 'lost');
    await db.annotate({ 'howdah.dev/pause': 'true' });
    await db.shows({ state: 'Paused' });
    await onHost(
      db.memberOf(primary),
      `docker kill ${db.container(primary)} && rm -r ${db.dataPath}/volumes/${primary}`,
    );
    await release();
    await db.annotate({ 'howdah.dev/pause': null });

    const { dataID } = await db.shows({ step: expect.stringMatching(/no replica is promoted.*Failover operation/) });
    await throughout(6, async () => expect(await db.psql(replica, 'SELECT pg_is_in_recovery()')).toBe('t'));
    expect(await db.operate({ type: 'Failover', instance: replica, dataID, acceptDataLoss: true })).toBe(
      `Succeeded: ${replica} is the primary`,
    );
    await db.shows({ Ready: 'True', primary: replica, readyInstances: '2/2' });
    expect(await rowsOf(db)).toBe('kept');
  });
});
