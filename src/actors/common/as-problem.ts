import type { StatusProblem } from '../../api/common/cluster-status.ts';
import { hasStatus } from '../../kube/connection.ts';
import { messageOf } from '../../lib/message.ts';
import { Refusal } from './actor.ts';

/** What only one entry of the spec lacks becomes its problem, and holds up no other. Any other error is thrown on. */
export function asProblem(error: unknown): string {
  if (!(error instanceof Refusal) && !hasStatus(error, 403, 422)) throw error;
  return messageOf(error);
}

/** A bad Secret stops only what needs it, and is told when that is next polled. */
export function asStatusProblem(error: unknown): { problem: StatusProblem } {
  if (!(error instanceof Refusal)) throw error;
  return { problem: { cause: error.code, message: error.message } };
}
