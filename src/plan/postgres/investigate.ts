import { withDefaults } from '../../api/common/defaults.ts';
import { type Address } from '../../api/common/objects.ts';
import { pauseOf } from '../../api/common/pause.ts';
import type { Settings } from '../../api/operator/settings.ts';
import { clusterSpec } from '../../api/postgres/cluster-spec.ts';
import type { ClusterResource } from '../../api/postgres/cluster.ts';
import { POSTGRES } from '../../api/postgres/names.ts';
import { withVersionInForce } from '../../api/postgres/versions.ts';
import { type Connection } from '../../kube/connection.ts';
import type { Executor } from '../../lib/executor.ts';
import { areSettingsAccepted, trialInstance } from '../../machines/postgres/configuration/patroni-config.ts';
import { wantedHosts } from '../../machines/postgres/hosts/membership.ts';
import { hostedOf } from '../../machines/postgres/hosts/observation.ts';
import { isUp, leaderOf } from '../../machines/postgres/members/health.ts';
import { nextImage } from '../../machines/postgres/upgrading/image.ts';
import { wantedUpgrade } from '../../machines/postgres/upgrading/target.ts';
import { wouldShrink } from '../../machines/postgres/volumes/size.ts';
import { isWALVolumeDue } from '../../machines/postgres/volumes/wal-state.ts';
import { lastAppliedSpec } from '../../observe/common/applied-spec.ts';
import { withRenewalTime } from '../../observe/postgres/heartbeats.ts';
import type { Instance, Observation } from '../../observe/postgres/observation.ts';
import { clusterOf, observe, type Sources } from '../../observe/postgres/observe.ts';
import type { ProbeResult } from '../../observe/postgres/probe.ts';
import { measureData, runProbe } from '../../postgres/probe.ts';
import { settingsRefusalOf } from '../../postgres/settings-trial.ts';
import { upgradeWarnings } from '../../postgres/upgrade-warnings.ts';
import type { PlanContext } from '../common/plan.ts';
import { EXEC_DEADLINE_MS, persistentVolumesOf, readSources } from '../common/sources.ts';
import type { PlanInputs } from './make-plan.ts';
import { readRestartOnly } from './restarts.ts';
import { readSurroundings } from './surroundings.ts';

async function measure(run: Executor, observation: Observation): Promise<Map<string, ProbeResult>> {
  const leader = leaderOf(observation);
  const mustFit = (instance: Instance): boolean =>
    wouldShrink(observation, instance) || isWALVolumeDue(observation, instance);
  if (!leader?.pod || !observation.instances.some(mustFit)) return new Map();
  const found = { ...(await runProbe(run, leader.name)), dataBytes: await measureData(run, leader.name) };
  const { now } = observation;
  return new Map([[leader.name, { ...found, at: now, unchangedSince: now, podUID: leader.pod.object.metadata.uid }]]);
}

/** Reads all that a plan needs. It reads no Secret but those that log in to hosts, and asks PostgreSQL only what the edit makes it need to. */
export async function investigate(
  address: Address,
  manifest: Record<string, unknown>,
  context: PlanContext,
): Promise<PlanInputs> {
  const { connection, settings } = context;
  const { live, sources: read } = (await readSources(POSTGRES, address, manifest, context)) as {
    live?: ClusterResource;
    sources: Sources;
  };
  const { resource } = read;
  const sources = {
    ...read,
    resource: withNextImage(resource, settings),
    objects: read.objects.map((child) => withRenewalTime(child, undefined, read.now)),
    probes: new Map(),
  };
  const runtime = context.runtimeOf(clusterOf(resource, settings).cluster);
  try {
    await runtime.refresh();
    return await ask(
      connection,
      withNextHosts({ ...sources, runtime }),
      runtime.executor(AbortSignal.timeout(EXEC_DEADLINE_MS)),
      live,
    );
  } finally {
    runtime.stop();
  }
}

/** As the operator would note it, once the image has shown its version. */
function withNextImage(resource: ClusterResource, settings: Settings): ClusterResource {
  const runningImage = nextImage(clusterOf(resource, settings));
  return runningImage
    ? { ...resource, status: { ...resource.status, runningImage, poolerImage: undefined } }
    : resource;
}

/** As the operator would note it, once the new hosts have passed their check. */
function withNextHosts(sources: Sources): Sources {
  const [{ resource }, hosted] = [sources, hostedOf(observe(sources))];
  return hosted
    ? {
        ...sources,
        resource: { ...resource, status: { ...resource.status, hosts: wantedHosts(hosted), hostPort: undefined } },
      }
    : sources;
}

async function ask(
  connection: Connection,
  sources: Sources,
  run: Executor,
  live?: ClusterResource,
): Promise<PlanInputs> {
  const [probes, persistentVolumes] = await Promise.all([
    measure(run, observe(sources)),
    persistentVolumesOf(connection, observe(sources)),
  ]);
  const observation = observe({ ...sources, probes, platform: { ...sources.platform, persistentVolumes } });
  const changesSettings = !observation.invalid && !areSettingsAccepted(observation);
  const asked = changesSettings ? observation.instances.filter((instance) => isUp(observation, instance)) : [];
  const [settingsRefusal, servers] = await Promise.all([
    changesSettings ? settingsRefusalOf(run, observation.cluster.spec, trialInstance(observation)?.name) : undefined,

    Promise.all(asked.map(async (instance) => [instance.name, await readRestartOnly(run, instance.name)] as const)),
  ]);
  const primary = wantedUpgrade(observation) && leaderOf(observation)?.name;
  // In a pause, or after an invalid edit, the spec that is in force is an earlier one.
  const spec =
    live &&
    (lastAppliedSpec(clusterSpec, observation.cluster, observation.children) ?? clusterSpec.safeParse(live.spec).data);
  const before = live && {
    pause: pauseOf(live.metadata.annotations ?? {}, observation.now),
    spec: spec && withVersionInForce(withDefaults(spec, observation.cluster, 'resources'), live.status ?? {}).spec,
  };
  return {
    observation,
    before,
    surroundings: await readSurroundings(connection, run, observation, before?.spec),
    // The new version has the last word on them.
    settingsRefusal: primary ? undefined : settingsRefusal,
    servers: new Map(servers),
    upgradeWarnings: primary ? await upgradeWarnings(run, primary, observation.cluster.spec) : undefined,
  };
}
