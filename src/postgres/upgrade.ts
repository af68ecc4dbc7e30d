import { paths } from '../api/postgres/names.ts';
import type { Executor } from '../lib/executor.ts';
import { describeBytes, MiB } from '../lib/quantity.ts';
import { literal, runSQL } from './sql.ts';

// What a major upgrade runs in containers of the old image. That may be the first, so these need nothing new of it.

/** The `application_name` of the copy that is to be upgraded. */
export const UPGRADE_COPY = 'howdah-upgrade';
const MOST_LAG_BYTES = 16 * MiB;

// JIT would bring all of LLVM. The new image drops the libraries that it has itself.
const COPY_PROGRAMS = `set -eu
cd ${paths.data}; mkdir -p upgrade; exec 9>upgrade/programs.lock; flock 9; [ ! -e upgrade/programs-copied ] || exit 0
home=/usr/lib/postgresql/$PG_MAJOR; shared=/usr/share/postgresql/$PG_MAJOR; [ -d "$shared" ] || shared=
rm -rf upgrade/programs; mkdir -p upgrade/programs/libraries; cd upgrade/programs
tar -C / -c --exclude=bitcode --exclude='llvmjit*' --exclude=man "\${home#/}" \${shared#/} | tar -x --no-same-owner
find usr/lib -type f \\( -name '*.so' -o -path '*/bin/p*' \\) -exec ldd {} + 2>/dev/null |
  sed -n 's|.* => \\(/\\(usr/\\)\\?lib[^ ]*\\) .*|\\1|p' | grep -v "^$home" | sort -u | xargs cp -L -t libraries
sync --file-system .; touch ../programs-copied`;

export async function copyPrograms(run: Executor, instance: string): Promise<void> {
  await run(instance, ['sh', '-c', COPY_PROGRAMS]);
}

export async function versionOfImage(run: Executor, instance: string): Promise<number> {
  return Number(await run(instance, ['printenv', 'PG_MAJOR']));
}

export async function measureDatabases(run: Executor, primary: string): Promise<number> {
  return Number(await runSQL(run, primary, 'SELECT sum(pg_database_size(oid)) FROM pg_database'));
}

const READERS = `
  SELECT json_build_object(
    'copyLag', (SELECT min(pg_current_wal_lsn() - replay_lsn) FROM pg_stat_replication
      WHERE application_name = ${literal(UPGRADE_COPY)} AND state = 'streaming'),
    'slots', ARRAY(SELECT json_build_object('name', slot_name, 'active', active,
      'lag', pg_current_wal_lsn() - confirmed_flush_lsn) FROM pg_replication_slots WHERE slot_type = 'logical'))`;

interface Readers {
  copyLag: number | null;
  slots: { name: string; active: boolean; lag: number }[];
}

/** A clean shutdown sends its last WAL to the copy and to the consumer of each slot, if they are there to take it. */
export async function whoIsBehind(run: Executor, primary: string, declared: string[]): Promise<string | undefined> {
  const { copyLag, slots } = JSON.parse(await runSQL(run, primary, READERS)) as Readers;
  if (copyLag === null) return `the copy does not stream from ${primary}`;
  if (copyLag > MOST_LAG_BYTES) return `the copy is ${describeBytes(copyLag)} behind`;
  const slot = slots.find(({ name, active, lag }) => declared.includes(name) && (!active || lag > MOST_LAG_BYTES));
  if (slot?.active) return `the consumer of the slot ${slot.name} is ${describeBytes(slot.lag)} behind`;
  return (
    slot &&
    `the slot ${slot.name} has no consumer, and would lose what that has not read. Connect it, or take the slot out of the spec`
  );
}

const SHUT_DOWN = `
[ -z "$1" ] || ! pg_isready -q || timeout 6 howdah-hold-poolers >&2
touch ${paths.run}/last-stop; pg_ctl stop --mode=fast --no-wait >/dev/null 2>&1
end=$(($(date +%s) + 12))
until control=$(pg_controldata); echo "$control" | grep -q 'state: *shut down$' || [ "$(date +%s)" -gt "$end" ]; do sleep 0.02; done
echo "$control"`;

/** Gives the position of its last record, once it has written that. It may still be archiving. */
export async function shutDown(run: Executor, primary: string, holdsPoolers: boolean): Promise<string | undefined> {
  const control = await run(primary, ['sh', '-c', SHUT_DOWN, 'sh', holdsPoolers ? 'hold' : '']);
  return /state: *shut down$/m.test(control) ? /^Latest checkpoint location: *(\S+)/m.exec(control)?.[1] : undefined;
}

const AWAIT_EXIT = `timeout 10 sh -c 'while [ -e "$PGDATA/postmaster.pid" ]; do sleep 0.02; done'; rm -f ${paths.run}/last-stop`;

export async function awaitExit(run: Executor, primary: string): Promise<void> {
  await run(primary, ['sh', '-c', AWAIT_EXIT]);
}
