import { names } from '../../../api/postgres/names.ts';
import { holdsClients } from '../../../api/postgres/pooler-spec.ts';
import type { UpgradeStatus } from '../../../api/postgres/upgrade-status.ts';
import { observeStore } from '../../../observe/postgres/store.ts';
import { runSQL } from '../../../postgres/sql.ts';
import { awaitExit, shutDown, whoIsBehind } from '../../../postgres/upgrade.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor, Tools } from '../actor.ts';
import { storeReference } from '../patroni/store-reference.ts';
import { handOverStore } from './hand-over-store.ts';

export type StopWrites = Command<'StopWrites', { primary: string; upgrade: UpgradeStatus; systemID: string }>;

async function lastCheck(primary: string, { observation, run }: Tools): Promise<string | undefined> {
  await runSQL(run, primary, "SET statement_timeout = '5s';\nCHECKPOINT").catch(() => undefined);
  const slots = observation.cluster.spec.replication.slots.map(({ name }) => name);
  // An earlier attempt may have stopped it.
  return whoIsBehind(run, primary, slots).catch(() => undefined);
}

/**
 * Holds the poolers' clients, shuts the primary down, bars the old data from starting again, and tells the copy to go on.
 * It is one command, since writes are stopped for all of it.
 */
export const StopWrites: Actor<StopWrites> = {
  type: 'StopWrites',
  run: async ({ primary, upgrade, systemID }, tools) => {
    const { observation, kube, run } = tools;
    const { name, spec } = observation.cluster;
    const behind = await lastCheck(primary, tools);
    if (behind) return retry(behind);
    const lastRecord = await shutDown(run, primary, spec.poolers.some(holdsClients));
    if (!lastRecord) return retry(`${primary} has yet to shut down`, 100);
    if ((upgrade.from.stopped?.lastRecord ?? lastRecord) !== lastRecord) {
      const failure = `${primary} was started again during the cut-over`;
      await updateStatus({ upgrade: { ...upgrade, stage: 'returning', failure } }, tools);
      return done;
    }
    const sync = await kube.get(storeReference(observation, 'sync'));
    const { syncStandbys: standbys } = observeStore(name, sync ? [sync] : []);
    const stopped = upgrade.from.stopped ?? { primary, standbys, lastRecord };
    await updateStatus({ upgrade: { ...upgrade, from: { ...upgrade.from, stopped } } }, tools);
    const proceed = ['howdah-task', 'proceed', upgrade.task ?? ''];
    // The next stage tells the copy again, and finds out if it is gone.
    const meanwhile = Promise.allSettled([
      run(names.scratch(name, 'upgrade'), proceed, JSON.stringify({ lastRecord })),
      awaitExit(run, primary),
    ]);
    await handOverStore({ systemID, first: upgrade.instance }, tools).finally(() => meanwhile);
    return done;
  },
};
