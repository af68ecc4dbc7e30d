import { describeWindow } from '../api/common/maintenance-window.ts';
import type { Pause } from '../api/common/pause.ts';
import type { ClusterSpec } from '../api/postgres/cluster-spec.ts';
import { isStandby } from '../api/postgres/cluster.ts';
import { wantedInstances } from '../api/postgres/groups.ts';
import { userSettings } from '../builders/postgres/configuration/parameters.ts';
import { templateRefusal } from '../machines/postgres/admission/admission.ts';
import { isUp, primaryOf } from '../machines/postgres/members/health.ts';
import type { Observation } from '../observe/postgres/observation.ts';
import { planAccess } from './access.ts';
import { describeSource, planBackups } from './backups.ts';
import { planDisruptions } from './disruptions.ts';
import { planMonitoring, planTLS } from './features.ts';
import { planHosts } from './hosts.ts';
import { planNewInstances, planObjects, planResizes, planSettings } from './in-place.ts';
import type { Plan, PlanStep } from './plan.ts';
import { planPoolers } from './poolers.ts';
import type { RestartOnly } from './restarts.ts';
import { planUpgrade } from './upgrade.ts';

/** What is read from the cluster, without changing it. */
export interface PlanInputs {
  /** With the spec as it would be after applying. */
  observation: Observation;
  /** Absent for a new cluster. */
  before?: { pause?: Pause; spec?: ClusterSpec };
  servers: ReadonlyMap<string, RestartOnly>;
  settingsRefusal?: string;
  upgradeWarnings?: string[];
}

function creation({ cluster, instances }: Observation): PlanStep {
  const kept = instances.flatMap(({ volume, name }) => (volume ? name : []));
  const data = kept.length > 0 ? `on the kept volumes of ${kept.join(', ')}` : describeSource(cluster);
  return {
    action: kept.length === 0 && (cluster.spec.source || isStandby(cluster)) ? 'restore' : 'create',
    description: `Create ${wantedInstances(cluster).join(', ')}, ${data}`,
  };
}

function pauseSteps(before?: Pause, after?: Pause): PlanStep[] {
  if (before?.mode === after?.mode) return [];
  if (after?.mode === 'hibernate')
    return [
      {
        action: 'stop',
        description: 'Stop every instance, the primary last',
        clients: 'the database is down until the pause ends',
      },
    ];
  if (before?.mode === 'hibernate' && !after)
    return [{ action: 'start', description: 'Start every instance, the primary first, as the spec now describes it' }];
  return [
    {
      action: 'apply',
      description: after ? `Pause, with failover ${after.mode === 'maintenance' ? 'off' : 'on'}` : 'Resume',
    },
  ];
}

function planEdit(plan: Plan, { observation: seen, servers, settingsRefusal, upgradeWarnings }: PlanInputs): void {
  const accepted = settingsRefusal ? seen.store.accepted : userSettings(seen.cluster.spec, seen.store.accepted);
  // Operations are somebody's request, and no effect of this file.
  const start: Observation = { ...seen, operations: [], store: { ...seen.store, accepted } };
  planObjects(plan, start);
  const grown = planNewInstances(plan, planResizes(plan, start));
  planDisruptions(plan, planSettings(plan, grown, servers));
  planUpgrade(plan, start, upgradeWarnings);

  const down = seen.instances.filter((instance) => instance.workload && !isUp(seen, instance)).map(({ name }) => name);
  if (!primaryOf(seen)) plan.notes.push('There is no primary now, so restarts and rebuilds cannot be foreseen.');
  else if (down.length > 0)
    plan.notes.push(`Down now: ${down.join(', ')}. No working instance is taken down until all are up.`);
  if (plan.steps.some(({ waitsFor }) => waitsFor === 'window')) {
    plan.notes.push(`Maintenance windows: ${seen.cluster.spec.maintenanceWindows.map(describeWindow).join('; ')}.`);
  }
}

export function makePlan(inputs: PlanInputs): Plan {
  const { observation, before, settingsRefusal } = inputs;
  const { cluster, pause } = observation;
  const invalid = observation.invalid ?? observation.invalidEdit;
  const refusals = [invalid, settingsRefusal, templateRefusal(observation)?.reason].filter(
    (refusal) => refusal !== undefined,
  );
  const plan: Plan = {
    cluster: `${cluster.namespace}/${cluster.name}`,
    steps: [],
    refusals,
    notes: pause?.warning ? [`${pause.warning}.`] : [],
  };
  if (invalid) return plan;
  if (before) planEdit(plan, inputs);
  else plan.steps.push(creation(observation));
  planHosts(plan, observation, before?.spec);
  planAccess(plan, cluster, before?.spec);
  planPoolers(plan, cluster, before?.spec);
  if (before?.spec) {
    planTLS(plan, cluster, before.spec);
    planMonitoring(plan, cluster, before.spec);
  }
  planBackups(plan, observation);
  const steps = pause ? plan.steps.map((step): PlanStep => ({ ...step, waitsFor: 'resume' })) : plan.steps;
  return { ...plan, steps: [...(before ? pauseSteps(before.pause, pause) : []), ...steps] };
}
