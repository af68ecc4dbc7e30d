import { type Reference, referenceTo } from '../../api/common/objects.ts';
import { names, type StoreKey } from '../../api/postgres/names.ts';
import type { Kube } from '../../kube/client.ts';
import type { Executor } from '../../lib/executor.ts';
import { childOf } from '../../observe/common/observation.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import type { Runtime } from '../../runtimes/runtime.ts';
import type { Command, CommandType, Outcome } from '../postgres/commands.ts';

/** `kube` and `run` end their work when the actor is aborted. */
export interface Tools {
  observation: Observation;
  kube: Kube;
  runtime: Runtime;
  run: Executor;
  signal: AbortSignal;
  operatorNamespace: string;
}

/** Does one command. It is idempotent, and never polls. */
export type Actor<T extends CommandType> = (command: Command<T>, tools: Tools) => Promise<Outcome>;

export const done: Outcome = { result: 'done' };

export function retry(reason: string, afterMs = 1000): Outcome {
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

export function storeReference(observation: Observation, key: StoreKey): Reference {
  const name = names.store(observation.cluster.name, key);
  const configMap = childOf(observation, 'ConfigMap', name);
  if (!configMap) throw new Error(`the ConfigMap ${name} is missing`);
  return referenceTo(configMap);
}
