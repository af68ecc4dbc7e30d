import { messageOf } from '../../../lib/message.ts';
import { ownRolesScript, POSTGRES_DATABASE } from '../../../postgres/own-roles.ts';
import { runSQL } from '../../../postgres/sql.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

const IS_UNUSABLE = /database "postgres" (does not exist|is not currently accepting connections)/;

export type EnsureOwnRoles = Command<'EnsureOwnRoles', { primary: string; isFirstImage: boolean }>;

/** Puts back the database `postgres`, and whatever Howdah's own roles need. */
export const EnsureOwnRoles: Actor<EnsureOwnRoles> = {
  type: 'EnsureOwnRoles',
  run: async ({ primary, isFirstImage }, { observation, kube, run }) => {
    const mend = (): Promise<string> =>
      runSQL(run, primary, ownRolesScript(observation.cluster.spec.version, isFirstImage));
    await mend().catch(async (error: unknown) => {
      if (!IS_UNUSABLE.test(messageOf(error))) throw error;
      await runSQL(run, primary, POSTGRES_DATABASE, 'template1');
      await mend();
      const message = 'The database postgres was dropped or closed, and is put back, since Howdah needs it';
      await kube.postEvent(observation.resource, { type: 'Warning', reason: 'Repair', message });
    });
    return done;
  },
};
