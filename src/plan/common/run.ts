import type { CommonStatus } from '../../api/common/cluster-status.ts';
import { kindOfRun, type Run } from '../../api/common/run.ts';
import type { Plan, Planner } from './plan.ts';

/** `status` is that of its cluster, if there is one. */
export function planRun(
  { stepsOf }: Pick<Planner, 'stepsOf'>,
  run: Run,
  namespace: string,
  exists: boolean,
  status?: CommonStatus,
): Plan {
  const plan = { cluster: `${namespace}/${run.spec.cluster}`, steps: [], refusals: [], warnings: [], notes: [] };
  const kind = kindOfRun(run).toLowerCase();
  if (exists) return { ...plan, notes: [`The ${kind} ${run.metadata.name} exists, and does not run twice.`] };
  if ('dataID' in run.spec && status?.dataID && run.spec.dataID !== status.dataID)
    return { ...plan, refusals: [`Its dataID is not the cluster's, which is ${status.dataID}`] };
  return {
    ...plan,
    steps: stepsOf(run),
    notes: kind === 'backup' ? [] : ['Whether it is safe is judged when its turn comes.'],
  };
}
