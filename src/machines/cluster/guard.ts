import type { CommonObservation } from '../../observe/common/observation.ts';
import type { CommonContext } from './types.ts';

/** An XState guard with the phrase that the visualizer writes on its arrow. */
export interface Guard {
  (args: { context: CommonContext }): boolean;
  phrase: string;
}

/** `holds` takes the context of its own engine. */
export function defineGuard<O = CommonObservation>(
  phrase: string,
  holds: (context: CommonContext<O>) => boolean,
): Guard {
  return Object.assign(({ context }: { context: CommonContext }) => holds(context as CommonContext<O>), { phrase });
}

export function opposite(guard: Guard, phrase: string): Guard {
  return defineGuard(phrase, (context) => !guard({ context }));
}

export const isDeleting = defineGuard(
  'it is being deleted',
  ({ observation }) => !!observation.resource.metadata.deletionTimestamp,
);
export const isPaused = defineGuard('a pause is asked for', ({ observation }) => !!observation.pause);
export const isResumed = opposite(isPaused, 'the pause has ended');
export const isCacheStale = defineGuard('a watch is broken', ({ observation }) => !observation.current);
