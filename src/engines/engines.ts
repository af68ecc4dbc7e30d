import type { Engine } from './engine.ts';
import { postgres } from './postgres.ts';
import { redis } from './redis.ts';

export const engines: Engine[] = [postgres, redis];

/** `kind` is that of a cluster, an operation or a backup. */
export function engineFor(kind: string): Engine {
  const engine = engines.find(({ names }) => [names.kind, ...names.runKinds].some((each) => each === kind));
  if (!engine) throw new Error(`no engine has the kind ${kind}`);
  return engine;
}
