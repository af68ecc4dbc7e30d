import { expect } from 'vitest';
import { ADDRESSES } from '../e2e/support/hosted.ts';
import { eventually, list, sleep } from '../e2e/support/kube.ts';
import { protectedBy, repositoryIn } from '../e2e/support/s3.ts';
import { test } from '../e2e/support/sandbox.ts';
import { ACTIVITIES, BUSY_FAULTS, DISABLING, FAULTS, ISOLATING, PROMOTION } from './catalog.ts';
import { Ledger } from './ledger.ts';
import { balancesOf, startPgbench } from './pgbench.ts';
import { drawRounds, instanceFor } from './rounds.ts';
import { watchStatus } from './status-watch.ts';
import { longestUntruth, lostAgainst, overlappingReigns } from './verdict.ts';

const { FAULTS_SEED, FAULTS_COUNT, FAULTS_MODE: mode, FAULTS_BUSY: isBusy } = process.env;
const seed = Number(FAULTS_SEED);
const storage = { size: isBusy ? '8Gi' : '1Gi' };

function roundsOf(faults, count) {
  // Chance alone might never set a primary beside its successor.
  const deposing = { target: 'primary', activity: 'nothing', seconds: 35, deposes: true };
  // Twice as long as status may be untrue.
  const lasting = { target: 'primary', seconds: 60 };
  // Faults end on both sides of the 20 s that the lock lasts.
  return drawRounds(seed, count, faults, Object.keys(ACTIVITIES), 32).map(({ fault, ...each }, index) => {
    if (fault === PROMOTION) return { ...each, fault, target: 'replica 1', activity: 'nothing' };
    if (index >= faults.length) return { ...each, fault };
    return { ...each, fault, ...(ISOLATING.includes(fault) && deposing), ...(DISABLING.includes(fault) && lasting) };
  });
}

/** Ready, and with nothing under way: an operation or a backup may fail in a fault, but must end. */
function settled(db) {
  return eventually(async () => {
    const runs = await Promise.all(['PostgresOperation', 'PostgresBackup'].map((kind) => list(kind, db.namespace)));
    expect(runs.flat().filter(({ status }) => !status?.finishedAt)).toEqual([]);
    const status = await db.status();
    const Redundant = mode === 'asynchronous' ? 'False' : 'True';
    expect(status, status.step).toMatchObject({ Ready: 'True', Archiving: 'True', Redundant });
    // Status may be from before the fault.
    const streaming = "SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'";
    expect(await db.psql(status.primary, streaming)).toBe('2');
    return status;
  }, 600);
}

async function strike(db, ledger, faults, { fault, activity, target, afterMs, seconds, deposes }, round) {
  const before = await settled(db);
  const instance = instanceFor(target, before);
  const collect = ISOLATING.includes(fault) && (await ledger.startInsider(instance, seconds + 15));
  ledger.spared = fault === PROMOTION ? instance : undefined;
  await ACTIVITIES[activity](db, round);
  await sleep(deposes ? 2000 : afterMs);
  const end = await faults[fault](db, instance);
  await sleep(end ? seconds * 1000 : 2000);
  await end?.();
  await ledger.progresses();
  const after = await settled(db);
  const insiders = collect && (await collect());
  if (!deposes) return;
  // On a host, the watchdog restarts it at about the time of the election, which it may then win.
  const mayLeadAgain = db.dataPath && fault === 'freeze Patroni';
  expect(mayLeadAgain || after.primary !== before.primary, 'another instance is the primary').toBe(true);
  expect(insiders, 'commits from inside the old primary').toBeGreaterThan(0);
}

test.for([
  ['pods', 50],
  ['hosts', 15],
])('random faults on %s', async ([runtime, usualCount], { create, createOn, namespace, onTestFinished }) => {
  const repository = await repositoryIn(namespace);
  const placement = runtime === 'pods' && { storage };
  const spec = { instances: 3, replication: { mode }, backup: { repositories: [repository] }, ...placement };
  const db = await createOn(runtime, 0, spec);
  await protectedBy(db);
  const stopPgbench = isBusy && (await startPgbench(db));
  if (stopPgbench) {
    onTestFinished(stopPgbench);
    await db.backUp();
  }
  const addressOf = async (name) =>
    runtime === 'pods' ? (await db.pod(name)).status.podIP.trim() : ADDRESSES[db.memberOf(name)];
  const ledger = await Ledger.start(db, addressOf);
  onTestFinished(() => ledger.stop());
  const watch = watchStatus(db);
  onTestFinished(watch.stop);

  const faults = { ...FAULTS[runtime], ...(isBusy && BUSY_FAULTS) };
  const rounds = roundsOf(Object.keys(faults), Number(FAULTS_COUNT || (isBusy ? 30 : usualCount)));
  for (const [index, round] of rounds.entries()) {
    const { fault, target, activity, seconds } = round;
    console.log(
      `${new Date().toISOString()} ${index + 1}/${rounds.length}: ${fault} (${target}, ${seconds} s), during ${activity}`,
    );
    await strike(db, ledger, faults, round, index);
    expect(lostAgainst(mode, ...(await ledger.against(db))), 'lost rows').toEqual([]);
    expect(mode === 'asynchronous' ? [] : overlappingReigns(ledger.commits), 'two primaries').toEqual([]);
    expect(longestUntruth(watch.samples), 'seconds for which status was untrue').toBeLessThan(30);
  }

  await Promise.all([ledger.stop(), watch.stop(), stopPgbench && stopPgbench()]);
  await protectedBy(db, 600);
  const [, rows] = await ledger.against(db);
  await db.psql((await db.status()).primary, 'SELECT pg_switch_wal()');
  await eventually(async () =>
    expect(
      await db.psql(
        (await db.status()).primary,
        "SELECT count(*) FROM pg_ls_archive_statusdir() WHERE name ~ 'ready$'",
      ),
    ).toBe('0'),
  );
  const copy = await create({ instances: 1, storage, source: { restore: { repository } } }, 'copy');
  const { source } = await copy.ready(600);
  const [, restored] = await ledger.against(copy);
  expect(
    [...rows].filter((id) => !restored.has(id)),
    'rows that the last backup does not bring back',
  ).toEqual([]);
  expect(
    [...restored].filter((id) => !rows.has(id)),
    'rows that the cluster does not have',
  ).toEqual([]);
  if (isBusy) {
    const balances = await balancesOf(db);
    expect(await balancesOf(copy), "pgbench's rows").toEqual(balances);
    console.log(`pgbench committed ${balances.transactions} transactions`);
  }
  const watched = watch.samples.filter(({ said }) => said !== undefined).length / watch.samples.length;
  console.log(`Status could be checked in ${Math.round(100 * watched)}% of the samples`);
  if (rounds.length >= Object.keys(faults).length) expect(watched).toBeGreaterThan(0.4);
  const reigns = new Set(ledger.commits.map(({ reign }) => reign)).size;
  console.log(
    `Seed ${seed}: ${rounds.length} faults, ${ledger.commits.length} commits, ${reigns} primaries in turn, status untrue for ${longestUntruth(watch.samples)} s at most. ${source.message}`,
  );
});
