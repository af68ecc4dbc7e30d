import { EnsureAccess } from '../../../src/actors/postgres/access/ensure-access.ts';
import { EnsureLookup } from '../../../src/actors/postgres/access/ensure-lookup.ts';
import { EnsureOwnRoles } from '../../../src/actors/postgres/access/ensure-own-roles.ts';
import { CompareWAL } from '../../../src/actors/postgres/members/compare-wal.ts';
import { DropSlots } from '../../../src/actors/postgres/members/drop-slots.ts';
import { KillHungPostmaster } from '../../../src/actors/postgres/members/kill-hung-postmaster.ts';
import { NoteLastPrimary } from '../../../src/actors/postgres/patroni/note-last-primary.ts';
import { BeginChecks } from '../../../src/actors/postgres/upgrading/begin-checks.ts';
import { CopyPrograms } from '../../../src/actors/postgres/upgrading/copy-programs.ts';
import { UpgradeCopy } from '../../../src/actors/postgres/upgrading/upgrade-copy.ts';
import { readActivity, readHeavyStatements, rootBlockers } from '../../../src/postgres/activity.ts';
import { isRecovering } from '../../../src/postgres/probe.ts';
import { recoverTables } from '../../../src/postgres/recovery/recover-tables.ts';
import { parseTableName } from '../../../src/postgres/recovery/table-names.ts';
import { settingsRefusalOf } from '../../../src/postgres/settings-trial.ts';
import { spec, toolsFor } from './operator.ts';

const TrySettings = {
  run: async ({ instance }, { run, given }) => ({ refusal: await settingsRefusalOf(run, spec(given), instance) }),
};
const ReadActivity = {
  run: async ({ instance, database }, { run }) => {
    const activity = await readActivity(run, instance);
    const statements = await readHeavyStatements(run, instance, database);
    return { ...activity, blockers: rootBlockers(activity.sessions), statements };
  },
};
const RecoverTables = {
  run: async ({ from, to, database: name, tables, into }, { run }) => {
    const pipe = async (dump, { command, before, after }) =>
      run(to, command, before + (await run(from, dump.command, dump.stdin)) + after);
    const [scratch, live] = [from, to].map((instance) => ({ run, instance, name }));
    return recoverTables({
      scratch,
      live,
      pipe,
      say: () => undefined,
      tables: tables.map(parseTableName),
      into,
      time: 'noon',
    }).catch(({ message }) => ({ refusal: message }));
  },
};
const FindRecovery = { run: async ({ instance }, { run }) => ({ found: await isRecovering(run, instance) }) };
const ACTORS = {
  BeginChecks,
  FindRecovery,
  ReadActivity,
  RecoverTables,
  NoteLastPrimary,
  CompareWAL,
  CopyPrograms,
  DropSlots,
  EnsureAccess,
  EnsureLookup,
  EnsureOwnRoles,
  KillHungPostmaster,
  TrySettings,
  UpgradeCopy,
};

/**
 * Runs a real actor as far as `answers` reach, which are those of the commands that it has run in instances so far.
 * Gives the next such command, or else its outcome, with the status, annotations and Events that it wrote.
 */
export function act(given, command, answers) {
  return new Promise((resolve, reject) => {
    const [status, annotations, events] = [{}, {}, []];
    const run = (instance, line, stdin = '') => {
      const answer = answers.shift();
      if (answer) return answer.ok ? Promise.resolve(answer.text) : Promise.reject(new Error(answer.text));
      return new Promise(() => resolve({ next: { instance, line, stdin } }));
    };
    const kube = {
      apply: async (manifest) => manifest,
      create: async (manifest) => manifest,
      patch: async (_, { metadata }) => Object.assign(annotations, metadata.annotations),
      patchStatus: async (_, changes) => Object.assign(status, changes),
      postEvent: async (_, { message }) => events.push(message),
    };
    ACTORS[command.type]
      .run(command, { ...toolsFor(given, { run, ...kube }), given })
      .then((outcome) => resolve({ ...outcome, status, annotations, events }), reject);
  });
}
