import { withDefaults } from '../../api/common/defaults.ts';
import type { Address } from '../../api/common/objects.ts';
import { pauseOf } from '../../api/common/pause.ts';
import { describeBackup } from '../../api/redis/backup-spec.ts';
import { rulesRefusal, rulesToTry, settingRefusal, settingsOf } from '../../api/redis/config.ts';
import { type TrialRefusals, trialRefusals } from '../../api/redis/contract.ts';
import { failoverSpec, type FailoverSpec, usersOf } from '../../api/redis/failover-spec.ts';
import { REDIS } from '../../api/redis/names.ts';
import { canonical } from '../../lib/digest.ts';
import { refusedTemplate } from '../../machines/redis/admission.ts';
import { redisMembers } from '../../machines/redis/members/members.ts';
import { groupServices } from '../../machines/redis/resources/routing.ts';
import { resizeRedis } from '../../machines/redis/resources/volumes.ts';
import { groupBudgets, podAccess, redisPodMetadata } from '../../machines/redis/resources/workloads.ts';
import { lastAppliedSpec } from '../../observe/common/applied-spec.ts';
import type { RedisObservation } from '../../observe/redis/observation.ts';
import { failoverOf, observeRedis } from '../../observe/redis/observe.ts';
import { noteWaits } from '../common/disruptions.ts';
import { planChildren, planGrowth } from '../common/in-place.ts';
import { withPauses } from '../common/pauses.ts';
import { newPlan, type Plan, type PlanContext, type Planner, type PlanStep } from '../common/plan.ts';
import { planSchedules } from '../common/schedules.ts';
import { EXEC_DEADLINE_MS, persistentVolumesOf, readSources } from '../common/sources.ts';
import { planGroupDisruptions, withPendingRestart } from './disruptions.ts';
import { changedSettings, planGroupFile, planNewMembers } from './in-place.ts';
import { stepsOfGroupRun } from './run.ts';

const NONE: TrialRefusals = { users: {}, immutable: [] };

/** Asks a throwaway server, as the operator would. */
async function tryInPod(
  observation: RedisObservation,
  before: FailoverSpec,
  { runtimeOf }: PlanContext,
): Promise<TrialRefusals> {
  const { cluster } = observation;
  const { spec } = cluster;
  const [trier, changed] = [observation.instances.find(({ pod }) => pod?.reachable), changedSettings(spec, before)];
  if (!trier || (changed.length === 0 && canonical(spec.users) === canonical(before.users))) return NONE;
  const allowed = Object.entries(settingsOf(spec.config)).filter(([name]) => !settingRefusal(name));
  const users = rulesToTry(usersOf(spec));
  const run = runtimeOf(cluster).executor(AbortSignal.timeout(EXEC_DEADLINE_MS));
  return trialRefusals.parse(
    JSON.parse(
      await run(trier.name, ['howdah-try'], JSON.stringify({ settings: Object.fromEntries(allowed), users, changed })),
    ),
  );
}

function creationOf({ cluster: { spec }, instances, sentinels }: RedisObservation): PlanStep {
  const kept = instances.flatMap(({ volume, name }) => (volume ? name : []));
  const { restore, follow } = (kept.length === 0 && spec.source) || {};
  const source =
    (restore && `from ${describeBackup(restore)}`) ?? (follow && `following ${follow.host}:${follow.port}`);
  const data = source ?? (kept.length > 0 ? `on the kept volumes of ${kept.join(', ')}` : 'with no keys');
  const names = [...instances, ...sentinels].flatMap(({ name, wanted }) => (wanted ? name : []));
  return { action: source ? 'restore' : 'create', description: `Create ${names.join(', ')}, ${data}` };
}

async function planGroup(address: Address, manifest: Record<string, unknown>, context: PlanContext): Promise<Plan> {
  const { live, sources } = await readSources(REDIS, address, manifest, context);
  const persistentVolumes = await persistentVolumesOf(context.connection, observeRedis(sources));
  const seen = observeRedis({ ...sources, platform: { ...sources.platform, persistentVolumes } });
  const { cluster, children, now } = seen;
  if (seen.invalid ?? seen.invalidEdit) return newPlan(seen);

  // In a pause, or after an invalid edit, the spec that is in force is an earlier one.
  const applied = live && lastAppliedSpec(failoverSpec, cluster, children);
  const before = applied
    ? withDefaults(applied, cluster, 'redisResources')
    : live && failoverOf(live, context.settings).cluster.spec;
  const tried = before ? await tryInPod(seen, before, context) : NONE;
  const settingsRefusal = Object.keys(cluster.spec.config).map(settingRefusal).find(Boolean) ?? tried.settings;
  const userRefusals = usersOf(cluster.spec).map(({ name, rules }) => {
    const refusal = rulesRefusal(rules) ?? tried.users[name];
    return refusal && `The user ${name}: ${refusal}`;
  });
  const plan = newPlan(seen, settingsRefusal, ...userRefusals, refusedTemplate(seen)?.reason);
  if (before) {
    const immutable = settingsRefusal ? [] : tried.immutable;
    planChildren(plan, seen, groupServices, [podAccess, groupBudgets, redisPodMetadata]);
    planGroupFile(plan, cluster, settingsRefusal ? { ...before, config: cluster.spec.config } : before, immutable);
    planGroupDisruptions(
      plan,
      planNewMembers(plan, planGrowth(plan, withPendingRestart(seen, immutable), resizeRedis)),
    );
    noteWaits(plan, redisMembers, seen);
  } else plan.steps.push(creationOf(seen));
  planSchedules(plan, seen, cluster.spec.backup.schedules);
  return withPauses(plan, live && { pause: pauseOf(live.metadata.annotations ?? {}, now) }, seen.pause);
}

export const redisPlanner: Planner = { kind: REDIS.kind, planCluster: planGroup, stepsOf: stepsOfGroupRun };
