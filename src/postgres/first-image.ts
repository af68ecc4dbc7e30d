import { z } from 'zod';
import type { TaskState } from '../api/postgres/contract/tasks.ts';
import type { Executor } from '../lib/executor.ts';
import { withOwnSettings } from './session.ts';

// Clusters keep their image, and that of contract version 1 lacks what later ones have. What is here adds to
// it from outside, and may lean on its internals, since a released image never changes.

const LIST_TIMELINES = `
import sys
from howdah.account import become_postgres
from howdah.catalog import Catalog
from howdah.repository import Repository

become_postgres()
print(Catalog(Repository.named(sys.argv[1])).archive().timelines())
`;

/** A timeline in the request's target would do too, but would turn off the check that every commit was archived. */
const TASK_ON_SERVED_TIMELINE = `
import runpy, sys
from howdah import choice, ownership

served, system = int(sys.argv.pop(1)), sys.argv.pop(1)
starting_points, timeline_for = choice.starting_points, choice.timeline_for

def choose(catalog, wanted, target):
    backup = choice.named(catalog, catalog.physical(), wanted)
    if (
        target.get("timeline", "latest") == "latest"
        and max(catalog.archive().timelines(), default=0) > served
        and backup["archive"] == catalog.archive_name
        and str(catalog.database["system-id"]) == system
        and ownership.is_mine(catalog.note(ownership.OWNER))
    ):
        target = {**target, "timeline": served}
        choice.timeline_for = lambda archive, backup, _: timeline_for(archive, backup, target)
    return starting_points(catalog, wanted, target)

choice.starting_points = choose
runpy.run_path("/usr/local/bin/howdah-task", run_name="__main__")
`;

export async function listTimelines(run: Executor, instance: string, repository: string): Promise<number[]> {
  return z.array(z.number()).parse(JSON.parse(await run(instance, ['python3', '-c', LIST_TIMELINES, repository])));
}

export async function isFirstImage(run: Executor, instance: string): Promise<boolean> {
  return Number(await run(instance, ['sh', '-c', 'echo ${HOWDAH_CONTRACT_VERSION:-1}'])) < 2;
}

/** What starts this task in that container. */
export async function taskProgram(
  run: Executor,
  instance: string,
  { kind, served }: { kind?: string; served?: { timeline: number; systemID: string } },
): Promise<string[]> {
  // The first image's pgBackRest inherits them.
  if (kind === 'backup') return withOwnSettings(['howdah-task']);
  return served && (await isFirstImage(run, instance))
    ? ['python3', '-c', TASK_ON_SERVED_TIMELINE, `${served.timeline}`, served.systemID]
    : ['howdah-task'];
}

/** It calls the backup corrupt whenever pg_amcheck fails, even if that could not begin. */
export function correctDrillResult(task: TaskState): TaskState {
  const message = task.message.replace(
    /found damage: (?=pg_amcheck: error:)/,
    'could not run, so the backup is unchecked: ',
  );
  return message === task.message ? task : { ...task, cause: 'CheckFailed', message };
}
