import { append, formatLSN, hasAllOf, lsnAfter, lsnOf, reportOn, segmentOf } from './data.ts';
import { Failure } from './failure.ts';
import { askImport } from './import.ts';
import { Task } from './tasks.ts';
import { SECOND, waitUntil } from './time.ts';
import { readersOf, shutDown } from './upgrade.ts';

// What the operator runs in a container. A program calls `wrote` when it has changed something. It gives its output,
// or a generator that does.

const PATRONI_ANSWERS_WITHIN_MS = 20 * SECOND;
const LOGIN = { login: true, inherit: true };
const NO_PRIVILEGES = { superuser: false, createdb: false, createrole: false, replication: false, bypassrls: false };

function probe({ container: { patroni, volume, world }, args }) {
  const found = { diskBytes: 2 ** 30, usedBytes: 2 ** 26, walBytes: 2 ** 25, busy: !!patroni?.isBusy };
  if (args.includes('--volume') && !found.busy) found.volume = reportOn(volume.data);
  if (patroni?.state !== 'running') return found;
  const { timeline, history } = volume.data;
  const oldest = world.suffers('old WAL is gone') ? lsnOf(volume.data) : lsnAfter(0);
  const server = {
    settingsVersion: patroni.parameters['howdah.settings_version'] ?? null,
    pendingRestart: patroni.pendingRestart,
    slots: [],
    databases: ['postgres', 'app'],
    libraries: [],
    wal: patroni.isPrimary ? { timeline, history, oldest } : undefined,
  };
  return { ...found, server };
}

const isNewOrder = (before, next) => !before || before.round !== next.round || before.lastRecord !== next.lastRecord;

function task({ container, args: [action, id], stdin, wrote }) {
  if (action === 'start' && container.task?.id !== id) {
    const request = JSON.parse(stdin);
    container.task = new Task(id, request, container);
    wrote(`start a ${request.kind} task`);
  }
  if (container.task?.id !== id) return { phase: 'absent' };
  if (action === 'proceed' && isNewOrder(container.task.proceedWith, JSON.parse(stdin))) {
    container.task.proceedWith = JSON.parse(stdin);
    wrote('let the task proceed');
  }
  return container.task.state;
}

function* moveLock({ world, patroni }, { leader, candidate }, wrote) {
  const next = world.members().find(({ name, state }) => name === candidate && state === 'running');
  if (leader && world.lockHolder() !== leader) return 'leader name does not match';
  if (!next) return 'no good candidates have been found';
  if (leader && patroni.config.synchronous_mode && !world.leader()?.synchronous.includes(candidate))
    return 'candidate name does not match with sync_standby';
  if (world.stored('failover').member !== candidate) {
    world.store('failover', { leader, member: candidate });
    wrote(leader ? 'switch over' : 'fail over');
  }
  const end = Date.now() + PATRONI_ANSWERS_WITHIN_MS;
  yield* waitUntil(() => !world.stored('failover').member || Date.now() > end);
  return world.lockHolder() === candidate ? undefined : 'Switchover status unknown';
}

function* restart({ patroni }, _, wrote) {
  if (patroni.mustRestart || patroni.pendingRestart.length === 0) return 'restart conditions are not satisfied';
  patroni.mustRestart = true;
  wrote('restart PostgreSQL');
  yield* waitUntil(() => !patroni.mustRestart);
}

function* askPatroni({ container, args: [action], stdin, wrote }) {
  if (!container.patroni) throw new Failure('Connection refused');
  // Every member loads its configuration in each loop anyway.
  if (action === 'reload') return { ok: true, text: 'reload scheduled' };
  const objection = yield* { switchover: moveLock, failover: moveLock, restart }[action](
    container,
    JSON.parse(stdin),
    wrote,
  );
  return { ok: !objection, text: objection ?? 'Done' };
}

function standbys(member) {
  if (!member.isPrimary) return null;
  const lagOf = ({ data, heardAt }) => ({
    bytes: lsnOf(member.data) - lsnOf(data),
    seconds: (Date.now() - heardAt) / SECOND,
  });
  return Object.fromEntries(member.standbys().map((standby) => [standby.name, lagOf(standby)]));
}

/** The default role and its database, which are all that the model knows of. */
function catalog({ data }) {
  const { verifier } = data.wal.findLast((record) => record.verifier) ?? {};
  if (!verifier) return { roles: [], databases: [] };
  const attributes = { ...LOGIN, ...NO_PRIVILEGES };
  return {
    roles: [{ name: 'app', attributes, verifier, person: false, grants: [], settings: [], tiedTo: ['app'] }],
    databases: [{ name: 'app', owner: 'app' }],
  };
}

function setPassword(member, sql, wrote) {
  if (!member.isPrimary) throw new Failure('cannot execute ALTER ROLE in a read-only transaction');
  append(member.data, { verifier: /SCRAM-SHA-256\$[^']+/.exec(sql)[0] });
  wrote('set a password');
  return '';
}

function switchWAL(member) {
  if (!member.isPrimary) throw new Failure('recovery is in progress');
  const { world, data } = member;
  const record = append(data);
  world.closedSegments.set(segmentOf(data), record);
  world.repository.archive(member);
  return segmentOf(data);
}

/** Each is known by a word that it holds. The first that fits answers. */
const queries = {
  'CONNECTION LIMIT -1': () => '',
  copyLag: readersOf,
  "context = 'postmaster'": (member) => member.fixedSettings,
  pg_database_size: () => `${2 ** 26}`,
  logicalSlots: () => ({ databases: ['app'], logicalSlots: [], subscriptions: [] }),
  relpersistence: () => [],
  pg_drop_replication_slot: () => '',
  'application_name NOT IN': ({ world }) => (world.suffers('a subscriber is attached') ? 'f' : 't'),
  "query = 'CHECKPOINT'": () => 'f',
  CHECKPOINT: () => '',
  'SELECT pg_last_wal_replay_lsn()': ({ isPrimary, data }) => (isPrimary ? '' : formatLSN(lsnOf(data))),
  pg_current_wal_flush_lsn: ({ isPrimary, data }) => (isPrimary ? `${formatLSN(lsnOf(data))}|${segmentOf(data)}` : ''),
  pg_stat_replication: standbys,
  'FROM pg_authid': catalog,
  'SCRAM-SHA-256': setPassword,
  pg_switch_wal: switchWAL,
  pg_walfile_name: ({ isPrimary, data }) => (isPrimary ? segmentOf(data) : ''),
  pg_current_wal_lsn: ({ isPrimary, data }) => (isPrimary ? formatLSN(lsnOf(data)) : ''),
};

function psql({ container: { patroni }, stdin, wrote }) {
  if (patroni?.state !== 'running') throw new Failure('psql: the server does not accept connections');
  const [, query] = Object.entries(queries).find(([word]) => stdin.includes(word)) ?? [];
  if (!query) throw new Error(`The model does not know this SQL: ${stdin}`);
  return query(patroni, stdin, wrote);
}

/** Records of different histories are taken to differ in length. */
function dumpWAL({ world, volume }, [timeline, lsn]) {
  const endsThere = ({ data }) => data?.timeline === Number(timeline) && formatLSN(lsnOf(data)) === lsn;
  const replicas = world.members().filter(endsThere);
  return replicas.length > 0 && !replicas.some(({ data }) => hasAllOf(volume.data, data))
    ? 'skipping over 64 bytes'
    : '';
}

function shell({ container, args: [, script, ...more], stdin, wrote }) {
  if (script.includes('pg_ctl stop')) return shutDown(container, wrote);
  if (script.includes('postmaster.pid') || script.includes('$name.so')) return '';
  if (script.includes('programs-copied')) return String((container.volume.hasPrograms = true));
  if (script.includes('pg_rewind')) return container.patroni?.isBusy ? '/proc/9/cmdline' : '';
  if (script.startsWith('du ')) return `${2 ** 26}`;
  if (script.startsWith('pg_waldump')) return dumpWAL(container, more);
  if (script.includes('HOWDAH_CONTRACT_VERSION')) return '2';
  if (script.includes('remotes.json')) return container.remotes === stdin ? 'same' : '';
  throw new Error(`The model does not know this script: ${script}`);
}

/** Each is known by a word of its command line, and gets the words after that one. */
const programs = {
  'howdah-probe': probe,
  'howdah-task': task,
  'howdah-import': askImport,
  'howdah-patroni': askPatroni,
  'howdah-pgbackrest': ({ container }) => container.world.repository.survey(),
  'howdah-check-settings': () => '',
  'howdah-after-upgrade': () => ({ phase: 'succeeded' }),
  printenv: ({ container }) => `${container.version}`,
  touch: () => '',
  psql,
  sh: shell,
};

export function* execute(world, { instance, command, stdin }, wrote) {
  const container = world.containers.get(`${instance}-0`);
  const startedAt = container?.startedAt;
  if (!startedAt) throw new Failure(`no container runs in ${instance}-0`);
  const at = command.findIndex((word) => Object.hasOwn(programs, word));
  if (at < 0) throw new Error(`The model has no program for: ${command.join(' ')}`);
  let output = programs[command[at]]({ container, args: command.slice(at + 1), stdin, wrote });
  if (output?.next) {
    const running = output;
    let progress = running.next();
    for (; !progress.done; progress = running.next()) {
      yield;
      if (container.startedAt !== startedAt) throw new Failure(`the connection to ${container.name} dropped`);
    }
    output = progress.value;
  }
  return typeof output === 'string' ? output : JSON.stringify(output);
}
