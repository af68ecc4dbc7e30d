import { expect } from 'vitest';
import { manifestOf } from '../../support/database.ts';
import { fillDataDisk } from '../../support/faults.ts';
import { attempt } from '../../support/howdah.ts';
import { eventually, remove } from '../../support/kube.ts';
import { systemOperator } from '../../support/operator.ts';
import { commit, ROWS } from '../../support/rows.ts';

export async function survivesAHang(db, startWriter) {
  const { primary } = await db.shows({ Ready: 'True', Redundant: 'True' });
  const writer = await startWriter(db);
  await db.exec(primary, ['bash', '-c', 'kill -STOP $(head -n 1 "$PGDATA/postmaster.pid")']);
  const began = Date.now();
  await db.shows({ Available: 'False', step: expect.stringMatching(/opens no new connection/) });
  const reported = Date.now();
  await eventually(() => db.queryOnce('CREATE TEMPORARY TABLE again ()'));
  console.log(
    `A hang was reported after ${(reported - began) / 1000} s, and ended after ${(Date.now() - began) / 1000} s`,
  );
  await db.ready();
  expect(await writer.lostRows()).toEqual([]);
}

export async function namesAFullDisk(db, remedy) {
  const { primary } = await db.ready();
  await db.exec(primary, ['bash', '-c', fillDataDisk(8192)]);
  try {
    await db.shows({ Available: 'False', step: expect.stringMatching(`disk.* is full.*${remedy}`) });
  } finally {
    await db.exec(primary, ['rm', '/data/filler']);
  }
  expect(await db.ready()).toMatchObject({ primary });
}

async function putsBackPostgres({ db }) {
  const { primary } = await db.ready();
  await db.psql(primary, 'DROP DATABASE postgres WITH (FORCE)');
  await db.warned(/database postgres was dropped or closed, and is put back/);
  await db.shows({ Ready: 'True', Redundant: 'True', primary });
  expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
}

async function namesASlot({ db }) {
  const { primary } = await db.ready();
  await db.psql(primary, "SELECT pg_create_logical_replication_slot('mine', 'pgoutput')");
  await db.shows({ Ready: 'True', step: expect.stringContaining(`mine on ${primary}`) });
  await db.psql(primary, "SELECT pg_drop_replication_slot('mine')");
  await db.shows({ step: expect.not.stringContaining('mine') });
}

async function followsATablespace({ db }) {
  const [{ primary, replica }, volumes] = [await db.pair(), await db.volumes()];
  await commit(db, 'a');
  await db.exec(primary, ['mkdir', '/data/fast']);
  await db.psql(primary, "SET synchronous_commit = local; CREATE TABLESPACE fast LOCATION '/data/fast'");
  await db.psql(primary, "ALTER TABLE rows SET TABLESPACE fast; INSERT INTO rows (name) VALUES ('b')");
  await eventually(async () => expect(await db.psql(replica, ROWS)).toBe('a b'));
  await db.ready();
  expect(await db.volumes()).toEqual(volumes);
}

async function plansAHeldDrop({ db, namespace }) {
  const app = { name: 'app', owner: 'app' };
  await db.change({ roles: [{ name: 'app' }], databases: [app, { name: 'old' }] });
  await db.annotate({ 'howdah.dev/pause': 'true' });
  await db.shows({ state: 'Paused' });
  const { spec } = await db.edit({ databases: [app, { name: 'old', ensure: 'absent' }] });
  await db.shows({ step: expect.stringMatching(/drop the database old/) });
  const { stdout } = await attempt(['plan', '-f', '-'], { input: JSON.stringify(manifestOf('db', namespace, spec)) });
  expect(stdout).toMatch(/Drop the database old/);
  await db.annotate({ 'howdah.dev/pause': null });
}

async function takesTheMostSettings({ db }) {
  const parameters = Object.fromEntries(Array.from({ length: 199 }, (_, index) => [`my.p${index}`, 'x'.repeat(1024)]));
  const lines = Array.from({ length: 255 }, (_, index) =>
    `hostssl all all 192.0.2.${index}/32 reject #`.padEnd(512, 'x'),
  );
  await db.change({ parameters, hba: [...lines, 'hostssl all all all scram-sha-256'] });
  expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
  expect(await db.query("SELECT length(current_setting('my.p198'))")).toEqual([{ length: 1024 }]);
  await db.change({ parameters: null, hba: null });
}

async function hidesAPassword({ db }) {
  await db.edit({ hba: ['hostssl all all all ldap ldapserver=ldap ldapbasedn=x ldapbindpasswd=s3cr,3tw0rd'] });
  await db.shows({ Stalled: 'True', step: expect.stringContaining('spec.hba[0]') });
  const told = JSON.stringify([await db.status(), await db.events(), await systemOperator.log()]);
  expect(told).not.toMatch(/s3cr|3tw0rd/);
  await db.change({ hba: null });
}

async function ignoresSessionSettings({ db }) {
  const parameters = {
    statement_timeout: '1ms',
    default_transaction_read_only: true,
    default_transaction_isolation: 'serializable',
  };
  await db.change({ parameters });
  await db.shows({ step: expect.stringMatching(/Sessions in .* cannot write unless/) });
  await db.change({ roles: [{ name: 'app' }, { name: 'late' }] });
  const { primary, replica } = await db.pair();
  const rebuild = await db.request({ type: 'Rebuild', instance: replica });
  const switchover = await db.request({ type: 'Switchover', instance: replica });
  await eventually(async () =>
    expect((await db.get('PostgresOperation', switchover)).status.queuedBehind).toBeTruthy(),
  );
  await db.shows({ state: 'Rebuilding' });
  await remove('PostgresOperation', db.namespace, rebuild);
  expect(await db.outcome(switchover)).toMatchObject({ phase: 'Succeeded' });
  await db.change({ parameters: null });
  expect(await db.psql(primary, "SELECT to_regrole('late')")).toBe('late');
}

/** What an administrator may do to a cluster of two instances, wherever it runs. */
export function administratorsCases(inTurn) {
  inTurn('case 67: a postmaster that hangs is reported and ended', ({ db, startWriter }) =>
    survivesAHang(db, startWriter),
  );
  inTurn('case 69: the database postgres is put back', putsBackPostgres);
  inTurn("case 53: a user's slot stays, and is named", namesASlot);
  inTurn('case 49: the plan of a paused cluster has a DROP DATABASE that was applied already', plansAHeldDrop);
  inTurn('case 76: the password in a rejected hba line is told nowhere', hidesAPassword);
  inTurn('case 77: as many parameters and hba lines as the limits allow work', takesTheMostSettings);
  inTurn(
    'cases 50, 51 and 78: with timeouts and read-only sessions, a switchover follows a rebuild that was deleted',
    ignoresSessionSettings,
  );
  inTurn("case 70: a replica that lacks a tablespace's directory goes on", followsATablespace);
}
