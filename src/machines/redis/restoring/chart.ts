import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { CutOver } from '../../../actors/redis/cut-over.ts';
import { LoadBackup } from '../../../actors/redis/load-backup.ts';
import { isSourceUndecided, wantedSource } from '../../../observe/redis/source.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { defineGuard } from '../../cluster/guard.ts';
import type { Job } from '../../cluster/lifecycle.ts';
import { stepState } from '../../cluster/step-state.ts';
import { groupIsAdmitted } from '../admission.ts';
import { groupRepairs } from '../repairing/chart.ts';
import type { RedisContext } from '../types.ts';
import { awaitCopy, decideOnSource, loadSource, takeOver } from './restoring.ts';

const copying = defineStep({
  name: 'copying',
  region: 'lifecycle',
  description: 'Has the master copy a backup that a pod has loaded, or follow another server until a Cutover.',
  requires: groupIsAdmitted,
  rules: [
    allow({ takeOver }, WriteStatus, CutOver),
    ...groupRepairs,
    allow({ decideOnSource }, WriteStatus),
    allow({ loadSource }, LoadBackup, RemoveResource),
    allow({ awaitCopy }),
  ],
});

export const restoringGroup: Job = {
  isWanted: defineGuard(
    'its keys come from elsewhere',
    ({ observation }: RedisContext) =>
      isSourceUndecided(observation) ||
      observation.cluster.status.source?.phase === 'Copying' ||
      !!wantedSource(observation),
  ),
  chart: { initial: copying.name, states: { [copying.name]: stepState(copying) } },
};
