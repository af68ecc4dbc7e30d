import { describeBytes } from '../../lib/quantity.ts';
import { isWALVolumeDue, withWALAsVolume } from '../../machines/postgres/volumes/wal-state.ts';
import { resizeWAL, walVolumeProblem } from '../../machines/postgres/volumes/wal-volumes.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import { planGrowth } from '../common/in-place.ts';
import type { Plan } from '../common/plan.ts';
import { withNewWALVolume } from './effects.ts';

/** Gives the cluster as it is once the claims are made and grown. */
export function planWALVolumes(plan: Plan, observation: Observation): Observation {
  const problem = walVolumeProblem(observation);
  if (problem) plan.refusals.push(problem.reason);
  const asVolumes = {
    ...observation,
    instances: observation.instances.map((each) => withWALAsVolume(observation, each)),
  };
  const grown = planGrowth(plan, asVolumes, (_, context) => resizeWAL(observation, context));
  const instances = observation.instances.map((instance, index) => {
    if (!isWALVolumeDue(observation, instance)) return { ...instance, walVolume: grown.instances[index]?.volume };
    const next = withNewWALVolume(observation, instance);
    const size = describeBytes(next.walVolume?.requestedBytes ?? 0);
    plan.steps.push({
      action: 'create',
      instance: instance.name,
      description: `Make the WAL volume ${next.walVolume?.name}, of ${size}`,
    });
    return next;
  });
  return { ...observation, instances };
}
