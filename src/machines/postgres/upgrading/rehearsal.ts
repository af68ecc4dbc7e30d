import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { CopyPrograms } from '../../../actors/postgres/upgrading/copy-programs.ts';
import type { UpgradeCopy } from '../../../actors/postgres/upgrading/upgrade-copy.ts';
import type { TaskState } from '../../../api/postgres/contract/tasks.ts';
import type { VersionedImage } from '../../../api/postgres/major-version.ts';
import { names } from '../../../api/postgres/names.ts';
import type { Operation } from '../../../api/postgres/operation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { type Poll, pollTask } from '../../common/polling.ts';
import { queryOf } from '../drills/query.ts';
import { primaryOf } from '../members/health.ts';
import { scratchClaim } from '../tasks/scratch.ts';
import { ensureBothVersions } from './copy.ts';

/** What a real cut-over takes besides, to stop the primary and to start Patroni. `scripts/bench upgrade` measures it. */
const STOP_AND_START_SECONDS = 3;

export function resultOfRehearsal({ message, result }: TaskState): { message: string; writesStopSeconds: number } {
  const writesStopSeconds = Math.ceil((result?.convertSeconds ?? 0) + STOP_AND_START_SECONDS);
  const said = [message, `An upgrade would stop writes for about ${writesStopSeconds} s`, ...(result?.warnings ?? [])];
  return { message: said.join('. '), writesStopSeconds };
}

export function rehearse(
  observation: Observation,
  { metadata: { uid }, spec }: Operation,
  to: VersionedImage,
  poll: Poll,
): Decision<CopyPrograms | EnsureResource | RemoveResource | UpgradeCopy>[] {
  const [name, scratch] = [names.scratch(observation.cluster.name, 'drill'), { purpose: 'drill', of: uid } as const];
  const missing = ensureBothVersions(observation, scratch, scratchClaim(observation, name, name, scratch), to);
  if (missing.length > 0) return missing;
  const primary = primaryOf(observation)?.name;
  const command = {
    type: 'UpgradeCopy',
    instance: name,
    task: uid,
    to,
    primary,
    rehearsal: queryOf(observation.cluster, spec),
  } as const;
  return [pollTask(observation, poll, command, primary ? 'Rehearsing the upgrade' : 'Waiting for a primary to copy')];
}
