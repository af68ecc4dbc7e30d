import type { Pause } from '../../api/common/pause.ts';
import type { ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import { isStandby } from '../../api/postgres/cluster.ts';
import { wantedInstances } from '../../api/postgres/groups.ts';
import { userSettings } from '../../builders/postgres/configuration/parameters.ts';
import { templateRefusal } from '../../machines/postgres/admission/admission.ts';
import { members } from '../../machines/postgres/members/members.ts';
import { walVolumeProblem } from '../../machines/postgres/volumes/wal-volumes.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import { noteWaits } from '../common/disruptions.ts';
import { planTLS } from '../common/features.ts';
import { withPauses } from '../common/pauses.ts';
import { newPlan, type Plan } from '../common/plan.ts';
import { planAccess } from './access.ts';
import { describeSource, planBackups } from './backups.ts';
import { planDisruptions } from './disruptions.ts';
import { planMonitoring } from './features.ts';
import { planFence } from './fence.ts';
import { planHosts } from './hosts.ts';
import { planImport } from './import.ts';
import { planNewInstances, planObjects, planResizes, planSettings } from './in-place.ts';
import { planPoolers } from './poolers.ts';
import { withRepositoryClaims } from './repository-claims.ts';
import type { RestartOnly } from './restarts.ts';
import type { Surroundings } from './surroundings.ts';
import { planUpgrade } from './upgrade.ts';
import { planWALVolumes } from './wal-volumes.ts';
import { warningsFor } from './warnings.ts';

/** What is read from the cluster, without changing it. */
export interface PlanInputs {
  /** With the spec as it would be after applying. */
  observation: Observation;
  /** Absent for a new cluster. */
  before?: { pause?: Pause; spec?: ClusterSpec };
  servers: ReadonlyMap<string, RestartOnly>;
  settingsRefusal?: string;
  upgradeWarnings?: string[];
  surroundings?: Surroundings;
}

function planCreation(plan: Plan, observation: Observation): void {
  const { cluster, instances } = observation;
  const kept = instances.flatMap(({ volume, name }) => (volume ? name : []));
  const data = kept.length > 0 ? `on the kept volumes of ${kept.join(', ')}` : describeSource(cluster);
  const wal = cluster.spec.walStorage ? ', each with a WAL volume' : '';
  plan.steps.push({
    action: kept.length === 0 && (cluster.spec.source || isStandby(cluster)) ? 'restore' : 'create',
    description: `Create ${wantedInstances(cluster).join(', ')}${wal}, ${data}`,
  });
  const problem = walVolumeProblem(observation);
  if (problem) plan.refusals.push(problem.reason);
}

function planEdit(plan: Plan, inputs: PlanInputs): void {
  const { observation: seen, before, servers, settingsRefusal, upgradeWarnings } = inputs;
  const accepted = settingsRefusal ? seen.store.accepted : userSettings(seen.cluster.spec, seen.store.accepted);
  // Operations are somebody's request, and no effect of this file.
  const start: Observation = {
    ...withRepositoryClaims(plan, seen),
    operations: [],
    store: { ...seen.store, accepted },
  };
  const isImageNew = !!before?.spec && before.spec.image !== seen.cluster.spec.image;
  planObjects(plan, start);
  const grown = planNewInstances(plan, planWALVolumes(plan, planResizes(plan, start)), isImageNew);
  planDisruptions(plan, planSettings(plan, grown, servers));
  planFence(plan, start);
  planImport(plan, start);
  planUpgrade(plan, start, upgradeWarnings);

  noteWaits(plan, members, seen);
}

export function makePlan(inputs: PlanInputs): Plan {
  const { observation, before, settingsRefusal, surroundings } = inputs;
  const { cluster, pause } = observation;
  const plan = newPlan(observation, settingsRefusal, templateRefusal(observation)?.reason);
  if (observation.invalid ?? observation.invalidEdit) return plan;
  if (before) planEdit(plan, inputs);
  else planCreation(plan, observation);
  planHosts(plan, observation, before?.spec);
  planAccess(plan, cluster, before?.spec, surroundings?.roles);
  planPoolers(plan, cluster, before?.spec);
  if (before?.spec) {
    planTLS(plan, cluster, before.spec);
    planMonitoring(plan, cluster, before.spec);
  }
  planBackups(plan, observation);
  plan.warnings.push(...warningsFor(observation, before?.spec, surroundings));
  return withPauses(plan, before, pause);
}
