import type { Logger } from 'pino';
import {
  type Command,
  type CommonActor,
  type CommonFound,
  type CommonOutcome,
  type CommonTools,
  Refusal,
  retry,
} from '../actors/common/actor.ts';
import { Client, type ClientHooks } from '../kube/client.ts';
import { hasStatus, isRefused } from '../kube/connection.ts';
import { messageOf } from '../lib/message.ts';
import type { Invocation } from '../machines/cluster/setup.ts';
import type { Region } from '../machines/cluster/types.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Shared } from './shared.ts';

function outcomeOf(error: unknown): CommonOutcome<CommonFound> {
  const reason = messageOf(error);
  if (error instanceof Refusal) return { result: 'abort', cause: error.code, reason };
  if (hasStatus(error, 409)) return retry('it changed in the meantime', 200);
  return isRefused(error) ? { result: 'abort', cause: 'Refused', reason } : { result: 'error', reason };
}

/** Runs one cluster's actors. */
export class CommandRunner {
  readonly #shared: Shared;
  readonly #hooks: ClientHooks;
  readonly #runtime: Runtime;
  readonly #log: Logger;
  readonly #running = new Map<Region, Promise<CommonOutcome<CommonFound>>>();

  constructor(shared: Shared, hooks: ClientHooks, runtime: Runtime, log: Logger) {
    this.#hooks = hooks;
    this.#runtime = runtime;
    this.#shared = shared;
    this.#log = log;
  }

  /** XState aborts an actor without waiting for it, so the next one in its region waits here. A teardown waits for all. */
  runCommand(invocation: Invocation, signal: AbortSignal): Promise<CommonOutcome<CommonFound>> {
    const earlier =
      invocation.context.state === 'Deleting' ? this.settled() : Promise.resolve(this.#running.get(invocation.region));
    const outcome = earlier.then(() => this.#act(invocation, signal));
    this.#running.set(invocation.region, outcome);
    return outcome;
  }

  settled(): Promise<unknown> {
    return Promise.all(this.#running.values());
  }

  async #act(
    { command, actor, region, reason, context }: Invocation,
    signal: AbortSignal,
  ): Promise<CommonOutcome<CommonFound>> {
    const tools = this.#tools(context.observation, signal);
    const log = this.#log.child({ state: context.state, command: command.type, subject: command.subject });
    const stopTimer = this.#shared.metrics.commands.startTimer({ command: command.type });
    // The step that allows the command has paired it with this actor.
    const { run } = actor as CommonActor<Command>;
    const outcome = await run(command, tools).catch(outcomeOf);
    if (signal.aborted && outcome.result !== 'done') return outcome;
    stopTimer({ result: outcome.result });
    if (outcome.result !== 'done') {
      log[outcome.result === 'retry' ? 'debug' : 'warn']({ result: outcome.result, error: outcome.reason }, reason);
      return outcome;
    }
    log[region === 'reporting' || region === 'checking' || command.poll ? 'debug' : 'info'](reason);
    // Not on the actor's signal: what it did may well have moved the chart on.
    const events = new Client(this.#shared.connection, this.#hooks, new AbortController().signal);
    for (const event of command.events ?? []) {
      await events
        .postEvent(context.observation.resource, event)
        .catch((error: unknown) => log.debug({ error: messageOf(error) }, 'an Event was lost'));
    }
    return outcome;
  }

  #tools(observation: CommonTools['observation'], signal: AbortSignal): CommonTools {
    const { connection, operatorNamespace } = this.#shared;
    const [hooks, runtime] = [this.#hooks, this.#runtime];
    return {
      observation,
      signal,
      operatorNamespace,
      runtime,
      kube: runtime.client(new Client(connection, hooks, signal)),
      run: (instance, command, stdin) => {
        hooks.assertLeading();
        return runtime.executor(signal)(instance, command, stdin);
      },
    };
  }
}
