import { taskState } from '../../../api/postgres/contract/tasks.ts';
import type { TaskAddress } from '../../../observe/postgres/task.ts';
import { correctDrillResult, taskProgram } from '../../../postgres/first-image.ts';
import { HostRefusal } from '../../../runtimes/hosts/ssh.ts';
import { Refusal } from '../../common/actor.ts';
import type { Outcome, Tools } from '../actor.ts';

/** Work that is refused before it starts has failed, like any other. */
export function asFailedTask(error: unknown): Outcome {
  if (!(error instanceof Refusal || error instanceof HostRefusal)) throw error;
  return { result: 'done', task: { phase: 'failed', cause: error.code, message: error.message } };
}

interface TaskOptions {
  proceedWith?: object;
  /** Answers in the task's place, while it may not start. */
  holdUp?: () => Promise<Outcome | undefined>;
}

/** Starts the task unless the container knows it, and tells how it is. The request may hold secrets. */
export async function runTask(
  { instance, task: id }: TaskAddress,
  { run }: Tools,
  request: () => object | Promise<object>,
  { proceedWith, holdUp }: TaskOptions = {},
): Promise<Outcome> {
  const ask = async (
    verb: string,
    stdin?: string,
    program = ['howdah-task'],
  ): Promise<Outcome & { result: 'done' }> => ({
    result: 'done',
    task: correctDrillResult(taskState.parse(JSON.parse(await run(instance, [...program, verb, id], stdin)))),
  });
  // Only the request may be refused. A command that fails is tried again.
  const start = (): Promise<Outcome> =>
    Promise.resolve()
      .then(request)
      .then(async (made) => ask('start', JSON.stringify(made), await taskProgram(run, instance, made)), asFailedTask);
  const known = await (proceedWith ? ask('proceed', JSON.stringify(proceedWith)) : ask('show'));
  return known.task?.phase === 'absent' ? ((await holdUp?.()) ?? start()) : known;
}
