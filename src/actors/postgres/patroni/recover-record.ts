import { exactReferenceTo } from '../../../api/common/objects.ts';
import { LOST_RECORD, names } from '../../../api/postgres/names.ts';
import { furthestFirst, parseLSN } from '../../../observe/postgres/lsn.ts';
import { runProbe } from '../../../postgres/probe.ts';
import { runSQL } from '../../../postgres/sql.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor, Tools } from '../actor.ts';
import { storeReference } from './store-reference.ts';

/** The instances that have every commit and how far they have come, or why that is not known. */
type Furthest = { instances: string[]; lsn: number } | string;

async function confirmPrimary(primary: string, { run }: Tools): Promise<Furthest> {
  const lsn = (await runSQL(run, primary, 'SELECT pg_current_wal_lsn() WHERE NOT pg_is_in_recovery()')).trim();
  return lsn ? { instances: [primary], lsn: parseLSN(lsn) } : `${primary} no longer runs as the primary`;
}

async function compareVolumes(candidates: string[], { run, observation }: Tools): Promise<Furthest> {
  const { systemID } = observation.cluster.status;
  const probes = await Promise.all(candidates.map(async (name) => ({ name, ...(await runProbe(run, name, true)) })));
  const copies = probes
    .flatMap(({ name, volume }) => (volume?.holds === 'data' ? [{ name, ...volume }] : []))
    .filter((copy) => copy.systemID === (systemID ?? copy.systemID))
    .sort(furthestFirst);
  const isAtGate = (name: string): boolean =>
    observation.instances.some((each) => each.name === name && each.pod?.report);
  // Its WAL could move on while the others are read.
  const writer = copies.find(({ name, wasPrimary }) => wasPrimary && !isAtGate(name));
  if (writer) return `${writer.name} may still take writes`;
  const [best] = copies;
  const empty = probes.find(({ volume }) => volume?.holds === 'nothing');
  if (empty) return `${empty.name} has no data, and nothing shows whether it has lost any`;
  const unread = candidates.find((name) => !copies.some((copy) => copy.name === name));
  if (unread || !best) return `the data of ${unread} cannot be read`;
  // A replica that was promoted by hand looks furthest ahead until Patroni has rewound it.
  if (best.timeline > (observation.store.timeline ?? 1) && copies.some(({ timeline }) => timeline < best.timeline))
    return `${best.name} is on timeline ${best.timeline}, and nothing shows that the cluster served it`;
  return {
    instances: copies.filter((copy) => furthestFirst(copy, best) === 0).map(({ name }) => name),
    lsn: parseLSN(best.lsn),
  };
}

export type RecoverRecord = Command<
  'RecoverRecord',
  { key: 'leader' | 'sync'; primary?: string; candidates: string[] }
>;

/** Writes what the lost record would have said. Patroni then elects as usual. */
export const RecoverRecord: Actor<RecoverRecord> = {
  type: 'RecoverRecord',
  run: async ({ key, primary, candidates }, tools) => {
    const furthest = await (primary ? confirmPrimary(primary, tools) : compareVolumes(candidates, tools));
    if (typeof furthest === 'string') return retry(furthest, 2000);
    const live = await tools.kube.get(storeReference(tools.observation, key));
    const field = key === 'sync' ? 'leader' : 'optime';
    if (live?.metadata.annotations?.[field] !== LOST_RECORD[field]) return done;
    const [leader, ...others] = furthest.instances.map(names.pod);
    const annotations =
      key === 'sync' ? { leader, sync_standby: others.join(',') || null } : { optime: `${furthest.lsn}` };
    await tools.kube.patch(exactReferenceTo(live), { metadata: { annotations } });
    return done;
  },
};
