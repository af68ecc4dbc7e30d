import type { KubeEvent } from '../../api/common/events.ts';
import type { Kube } from '../../kube/client.ts';
import type { Executor } from '../../lib/executor.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';
import type { CommonFindings } from '../../observe/common/poll-result.ts';
import type { Runtime } from '../../runtimes/runtime.ts';

/** What a rule asks an actor to do. It carries no secret, so it may be logged or shown. */
export type Command<Type extends string = string, Arguments = object> = Arguments & {
  type: Type;
  /** What it acts on. Back-off is kept for each type and subject. */
  subject: string;
  /** Events, posted once it is done. */
  events?: KubeEvent[];
  /** Where to keep its result, for a rule that polls. */
  poll?: { key: string; version: string };
};

export type CommonOutcome<Found = object> =
  | ({ result: 'done' } & Found)
  | { result: 'retry'; reason: string; afterMs: number }
  /** It cannot succeed until something changes. */
  | { result: 'abort'; cause: string; reason: string }
  /** It threw, for a cause that may pass. */
  | { result: 'error'; reason: string };

/** What an actor may find out. Later observations hold it. */
export type CommonFound = CommonFindings & { probed?: { instance: string; probe: unknown } };

/** `kube` and `run` end their work when the actor is aborted. */
export interface CommonTools {
  observation: CommonObservation;
  kube: Kube;
  run: Executor;
  signal: AbortSignal;
  operatorNamespace: string;
  runtime: Runtime;
}

/** Does one command. It is idempotent, and never polls. */
export interface CommonActor<C extends Command, Tools = CommonTools, Found = object> {
  type: C['type'];
  run: (command: C, tools: Tools) => Promise<CommonOutcome<Found>>;
}

export interface AnyActor {
  type: string;
  run: (command: never, tools: never) => Promise<CommonOutcome>;
}

export const done: CommonOutcome = { result: 'done' };

export function retry(reason: string, afterMs = 1000): CommonOutcome {
  return { result: 'retry', reason, afterMs };
}

/** Thrown by an actor that cannot succeed until something changes. */
export class Refusal extends Error {
  /** One word, for a condition's or an Event's reason. */
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}
