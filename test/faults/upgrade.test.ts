import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { ONE_ON_SPARE_NODE, putPrimaryOnSpareNode, SPARE_NODE, withBrokenNode } from '../e2e/support/faults.ts';
import { eventually, kubectl } from '../e2e/support/kube.ts';
import { test } from '../e2e/support/sandbox.ts';
import { serverVersion } from '../e2e/support/versions.ts';

const CUT_SECONDS = 45;
const STAGES = ['checking', 'stopping', 'upgrading', 'starting', 'finishing'];
const FULL = 'howdah.local/full:NoSchedule';

const LOOP = `for id in $(seq 3000); do
  timeout -s KILL 2 psql -XAtq -h "$(cat /tmp/address)" -U app -c "INSERT INTO stranded VALUES ($id)" 2>/tmp/said &&
    [ ! -s /tmp/said ] && echo "$id $(date +%s%3N)"
  sleep 0.3
done 2>/dev/null`;

/** A client on the primary's side of the cut, in a pod that outlives the instance's. */
async function startStrandedClient(db) {
  const onIt = (...words) => kubectl('--namespace', db.namespace, ...words);
  await db.query('CREATE TABLE stranded (id int)');
  const securityContext = {
    allowPrivilegeEscalation: false,
    runAsNonRoot: true,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  const env = [{ name: 'PGPASSWORD', value: (await db.secret()).password }];
  const image = process.env.HOWDAH_POSTGRES_IMAGE;
  const spec = {
    nodeName: SPARE_NODE,
    containers: [{ name: 'client', image, args: ['bash', '-c', LOOP], env, securityContext }],
  };
  await onIt('run', 'stranded', `--image=${image}`, `--overrides=${JSON.stringify({ spec })}`);
  return {
    aimAt: (instance) =>
      eventually(async () => {
        const { spec: placed, status } = await db.pod(instance);
        expect([placed.nodeName, status.podIP]).toEqual([SPARE_NODE, expect.any(String)]);
        await onIt('exec', 'stranded', '--', 'sh', '-c', `echo ${status.podIP} >/tmp/address`);
      }),
    commits: async () =>
      (await onIt('logs', 'stranded'))
        .split('\n')
        .map((line) => ({ id: Number(line.split(' ')[0]), at: Number(line.split(' ')[1]) })),
  };
}

async function reach(db, stage) {
  for (let tries = 0; tries < 6000; tries++) {
    const { upgrade } = (await db.resource()).status;
    if (STAGES.indexOf(upgrade?.stage) >= STAGES.indexOf(stage)) return upgrade;
    await sleep(50);
  }
  throw new Error(`the upgrade never reached ${stage}`);
}

test.for(STAGES)(
  "with the primary's node cut off in the stage %s, one version has every row",
  async (stage, { sandbox, create, startWriter }) => {
    await sandbox.takeSpareNode();
    const db = await create({ instances: 3, storage: { size: '1Gi' }, ...ONE_ON_SPARE_NODE });
    const { primary } = await putPrimaryOnSpareNode(db);
    const [client, writer] = [await startStrandedClient(db), await startWriter(db)];
    await client.aimAt(primary);
    await eventually(async () => expect((await client.commits()).length).toBeGreaterThan(1));
    // The copy becomes the primary. It goes to the spare node only if that primary is the one to be cut off.
    const isOldPrimary = STAGES.indexOf(stage) < STAGES.indexOf('starting');
    if (isOldPrimary) await kubectl('taint', 'node', SPARE_NODE, FULL);
    await db.edit({ version: 18 });
    await reach(db, isOldPrimary ? 'checking' : 'upgrading').then(
      ({ instance }) => isOldPrimary || client.aimAt(instance),
    );
    await reach(db, stage);
    const cutAt = Date.now();
    await withBrokenNode('cut', async () => {
      await sleep(CUT_SECONDS * 1000);
      if (isOldPrimary) await kubectl('taint', 'node', SPARE_NODE, `${FULL}-`);
    });

    const status = await eventually(async () => {
      const found = await db.status();
      expect([found.upgrade, found.readyInstances], found.step).toEqual([undefined, '3/3']);
      expect(found.version === 18 || !!found.failedUpgrade, found.step).toBe(true);
      return found;
    }, 600);
    await writer.progresses();
    expect([await writer.lostRows(), await serverVersion(db)]).toEqual([[], status.version]);
    const roles = await Promise.all(status.instances.map(({ name }) => db.psql(name, 'SELECT pg_is_in_recovery()')));
    expect(roles.filter((answer) => answer === 'f')).toHaveLength(1);
    const stranded = await client.commits();
    const kept = (await db.query('SELECT id FROM stranded')).map(({ id }) => id);
    expect(kept).toEqual(expect.arrayContaining(stranded.map(({ id }) => id)));
    // While the two could not reach the same server, only one of them may have had commits acknowledged at a time.
    const duringCut = ({ at }) => at > cutAt + 2000 && at < cutAt + CUT_SECONDS * 1000;
    const takeover = writer.acknowledged.find(duringCut)?.at ?? Infinity;
    expect(stranded.filter(duringCut).filter(({ at }) => at >= takeover)).toEqual([]);
    console.log(
      `Cut off in ${stage}: it ended on ${status.version}, and writes stopped for ${writer.longestGap().toFixed(0)} s`,
    );
  },
  1_200_000,
);
