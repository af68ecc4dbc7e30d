import { labels } from '../api/common/names.ts';
import { type Address, CHILD_KINDS, type Live } from '../api/common/objects.ts';
import { pauseOf } from '../api/common/pause.ts';
import type { Settings } from '../api/operator/settings.ts';
import { clusterSpec } from '../api/postgres/cluster-spec.ts';
import type { ClusterResource } from '../api/postgres/cluster.ts';
import { withVersionInForce } from '../api/postgres/versions.ts';
import { postgres } from '../engines/postgres.ts';
import { type Connection, hasStatus } from '../kube/connection.ts';
import { getObject, listObjects } from '../kube/read.ts';
import { slim } from '../kube/slim.ts';
import { isRecord } from '../lib/digest.ts';
import type { Executor } from '../lib/executor.ts';
import { areSettingsAccepted, trialInstance } from '../machines/postgres/configuration/patroni-config.ts';
import { wantedHosts } from '../machines/postgres/hosts/membership.ts';
import { hostedOf } from '../machines/postgres/hosts/observation.ts';
import { isUp, leaderOf } from '../machines/postgres/members/health.ts';
import { nextImage } from '../machines/postgres/upgrading/image.ts';
import { wantedUpgrade } from '../machines/postgres/upgrading/target.ts';
import { wouldShrink } from '../machines/postgres/volumes/size.ts';
import { lastAppliedSpec } from '../observe/common/applied-spec.ts';
import type { Platform } from '../observe/common/observation.ts';
import { withRenewalTime } from '../observe/postgres/heartbeats.ts';
import type { Observation } from '../observe/postgres/observation.ts';
import { clusterOf, observe, type Sources } from '../observe/postgres/observe.ts';
import type { ProbeResult } from '../observe/postgres/probe.ts';
import { measureData, runProbe } from '../postgres/probe.ts';
import { settingsRefusalOf } from '../postgres/settings-trial.ts';
import { upgradeWarnings } from '../postgres/upgrade-warnings.ts';
import { dryRun } from './dry-run.ts';
import type { PlanInputs } from './make-plan.ts';
import { readRestartOnly } from './restarts.ts';

const EXEC_DEADLINE_MS = 120_000;

/** Only if the template says where pods may run, since few users may read these. */
async function persistentVolumesOf(
  connection: Connection,
  { instances }: Observation,
): Promise<Platform['persistentVolumes']> {
  const placed = instances.filter(({ group }) =>
    /"node(Selector|Affinity)"/.test(JSON.stringify(group.podTemplate ?? {})),
  );
  const found = await Promise.all(
    placed
      .flatMap(({ volume }) => (volume?.object as Live<'PersistentVolumeClaim'> | undefined)?.spec?.volumeName ?? [])
      .map((name) =>
        getObject(connection, { kind: 'PersistentVolume', name }).catch((error: unknown) => {
          if (!hasStatus(error, 403)) throw error;
        }),
      ),
  );
  return new Map(found.flatMap((each) => (each ? [[each.metadata.name, each]] : [])));
}

async function measure(run: Executor, observation: Observation): Promise<Map<string, ProbeResult>> {
  const leader = leaderOf(observation);
  if (!leader?.pod || !observation.instances.some((instance) => wouldShrink(observation, instance))) return new Map();
  const found = { ...(await runProbe(run, leader.name)), dataBytes: await measureData(run, leader.name) };
  const { now } = observation;
  return new Map([[leader.name, { ...found, at: now, unchangedSince: now, podUID: leader.pod.object.metadata.uid }]]);
}

/** Reads all that a plan needs. It reads no Secret but those that log in to hosts, and asks PostgreSQL only what the edit makes it need to. */
export async function investigate(
  connection: Connection,
  address: Address<'PostgresCluster'>,
  manifest: Record<string, unknown>,
  { settings, beside }: { settings: Settings; beside: Record<string, unknown>[] },
): Promise<PlanInputs> {
  const { name, namespace = '' } = address;
  const live: ClusterResource | undefined = await getObject(connection, address);
  const inFile = <K extends 'StorageClass'>(kind: K | 'Namespace'): Live<K>[] =>
    beside.filter((each) => each.kind === kind && isRecord(each.metadata)) as Live<K>[];
  const kinds = CHILD_KINDS.filter((kind) => kind !== 'Secret');
  const [resource, nodes, classes, ...children] = await Promise.all([
    dryRun(connection, address, manifest, live).catch((error: unknown) => {
      // The API server cannot try a cluster in a namespace that the same file has yet to make.
      if (live || !hasStatus(error, 404) || inFile('Namespace').every(({ metadata }) => metadata.name !== namespace))
        throw error;
      return {
        ...manifest,
        metadata: { ...(manifest.metadata as object), name, namespace, uid: 'new' },
      } as ClusterResource;
    }),
    listObjects(connection, 'Node'),
    listObjects(connection, 'StorageClass'),
    ...kinds.map((kind) => listObjects(connection, kind, namespace, `${labels.cluster}=${name}`)),
  ]);
  const platform = {
    persistentVolumes: new Map(),
    nodes: new Map(nodes.map((node) => [node.metadata.name, node])),
    storageClasses: new Map([...classes, ...inFile('StorageClass')].map((each) => [each.metadata.name, each])),
  };
  const sources = {
    resource: withNextImage(resource, settings),
    objects: children.flat().map((child) => withRenewalTime(slim(child), undefined, Date.now())),
    platform,
    settings,
    now: Date.now(),
    probes: new Map(),
  };
  const runtime = postgres.runtimeOf(clusterOf(resource, settings).cluster, connection);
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
    spec: spec && withVersionInForce(spec, live.status ?? {}).spec,
  };
  return {
    observation,
    before,
    // The new version has the last word on them.
    settingsRefusal: primary ? undefined : settingsRefusal,
    servers: new Map(servers),
    upgradeWarnings: primary ? await upgradeWarnings(run, primary, observation.cluster.spec) : undefined,
  };
}
