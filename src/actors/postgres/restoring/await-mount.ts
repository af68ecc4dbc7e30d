import { annotations } from '../../../api/common/names.ts';
import { claimNamesOf, type Live } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Origin } from '../../../observe/postgres/task.ts';
import { retry } from '../../common/actor.ts';
import { requireClaim } from '../../common/require-claim.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Outcome, Tools } from '../actor.ts';
import { asFailedTask } from '../backups/run-task.ts';
import { claimOf } from './origin.ts';

async function askForMount(instance: string, origin: Origin, tools: Tools): Promise<Outcome | undefined> {
  const { observation } = tools;
  const { spec, status } = observation.cluster;
  const pod: Live<'Pod'> | undefined = childOf(observation, 'Pod', names.pod(instance));
  const claimName = spec.hosts ? undefined : await claimOf(origin, tools);
  if (!claimName || claimNamesOf(pod?.spec).includes(claimName)) return undefined;
  await requireClaim(claimName, tools);
  const wanted = { instance, claimName, for: pod?.metadata.annotations?.[annotations.scratchFor] };
  const others = (status.sourceVolumes ?? []).filter((each) => each.instance !== instance);
  await updateStatus({ sourceVolumes: [...others, wanted] }, tools);
  return retry(`its pod must first mount the claim ${claimName}`);
}

/** Which claim a `backupRef` is on is only known once that is read. Status then names it, and the pod is made again. */
export const awaitMount = (instance: string, origin: Origin, tools: Tools): Promise<Outcome | undefined> =>
  askForMount(instance, origin, tools).catch(asFailedTask);
