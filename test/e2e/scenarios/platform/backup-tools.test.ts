import { describe, expect } from 'vitest';
import { apply, eventually, kubectl, patch, remove, throughout } from '../../support/kube.ts';
import { kinds } from '../../support/product.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';

// In the order in which Velero restores them.
const KINDS = ['ServiceAccount', 'Secret', 'ConfigMap', 'Pod', 'Role', 'RoleBinding', 'StatefulSet'];
const PUT_BACK = 'test ! -e "$PGDATA" && cp -a /data/saved "$PGDATA"';

/** Velero drops an object's status, its owners and all that the API server gave it. */
function asRestored({ metadata: { name, namespace, labels, annotations }, ...rest }, kind = rest.kind) {
  const { apiVersion } = kinds[kind];
  return { apiVersion, kind, ...rest, status: undefined, metadata: { name, namespace, labels, annotations } };
}

async function withARow(create) {
  const db = await create({ instances: 1 });
  await db.ready();
  await commit(db, 'kept');
  return db;
}

/** Leaves the claim, with its data where Howdah does not look. */
async function deleteAndSetDataAside(db) {
  await db.annotate({ 'howdah.dev/pause': 'maintenance' });
  await db.shows({ step: expect.stringMatching(/^Paused for maintenance/) });
  await db.exec('db-1', ['bash', '-c', 'pg_ctl stop && mv "$PGDATA" /data/saved']);
  await db.delete();
}

const objectsOf = async (db) =>
  (
    await Promise.all(KINDS.map(async (kind) => (await db.children(kind)).map((each) => asRestored(each, kind))))
  ).flat();

describe('case 35: objects are restored before their data', () => {
  test('an empty volume gets no new database', async ({ create }) => {
    const db = await withARow(create);
    await deleteAndSetDataAside(db);

    await create({ instances: 1 });
    await db.shows({ Ready: 'False', step: expect.stringMatching(/Every volume is empty/) });
    await db.exec('db-1', ['bash', '-c', PUT_BACK]);
    await db.ready();
    expect(await rowsOf(db)).toBe('kept');
  });

  test('a pod whose init container fills the volume is left to finish', async ({ create, namespace }) => {
    const db = await withARow(create);
    const objects = await objectsOf(db);
    await deleteAndSetDataAside(db);
    await eventually(async () => expect(await db.children('StatefulSet')).toEqual([]));
    await eventually(async () => expect(await db.children('Pod')).toEqual([]));

    const { spec } = objects.find(({ kind }) => kind === 'Pod');
    const { image, env, securityContext, volumeMounts } = spec.containers[0];
    const command = ['bash', '-c', 'trap exit TERM; until [ -e /data/restored ]; do sleep 0.5; done'];
    Object.assign(spec, {
      nodeName: undefined,
      initContainers: [{ name: 'restore-wait', image, command, env, securityContext, volumeMounts }],
      // The cluster's own object may be back before the pod has a node.
      schedulingGates: [{ name: 'howdah.test/late' }],
    });
    await apply({ apiVersion: 'v1', kind: 'List', items: objects });
    await create({ instances: 1 });
    await db.shows({ Ready: 'False', step: expect.stringMatching(/Waiting for the init containers of db-1-0/) });
    await patch('Pod', namespace, 'db-1-0', { spec: { schedulingGates: null } });

    const fill = (line) => kubectl('-n', namespace, 'exec', 'db-1-0', '-c', 'restore-wait', '--', 'bash', '-c', line);
    await eventually(() => fill('true'), 90);
    await fill(`${PUT_BACK} && (setsid bash -c 'sleep 0.5; touch /data/restored' </dev/null &>/dev/null &)`);
    await db.ready();
    expect(await rowsOf(db)).toBe('kept');
  });

  test('a claim that waits for a data mover is kept until it is bound', async ({ create, namespace }) => {
    const db = await withARow(create);
    const claim = asRestored(await db.get('PersistentVolumeClaim', 'db-1'));
    const { volumeName } = claim.spec;
    const editVolume = (edit) => kubectl('patch', 'pv', volumeName, '--type', 'merge', '--patch', JSON.stringify(edit));
    await editVolume({ spec: { persistentVolumeReclaimPolicy: 'Retain' } });
    await db.delete();
    await remove('PersistentVolumeClaim', namespace, 'db-1');
    await eventually(async () => expect(await db.get('PersistentVolumeClaim', 'db-1')).toBeUndefined());

    const labels = { 'velero.io/dynamic-pv-restore': namespace };
    const annotations = Object.entries(claim.metadata.annotations).filter(([key]) => key.startsWith('howdah.dev/'));
    await apply({
      ...claim,
      metadata: { ...claim.metadata, annotations: Object.fromEntries(annotations) },
      spec: { ...claim.spec, volumeName: undefined, selector: { matchLabels: labels } },
    });
    const { uid } = (await db.get('PersistentVolumeClaim', 'db-1')).metadata;
    await create({ instances: 1 });
    await eventually(async () => expect((await db.pod('db-1')).status.phase).toBe('Pending'));
    await throughout(10, async () =>
      expect(await db.children('PersistentVolumeClaim')).toMatchObject([{ metadata: { uid } }]),
    );

    const claimRef = { uid, resourceVersion: null };
    await editVolume({ metadata: { labels }, spec: { claimRef, persistentVolumeReclaimPolicy: 'Delete' } });
    await db.ready();
    expect(await rowsOf(db)).toBe('kept');
  });
});
