import { locationOf } from '../../api/common/repository.ts';
import type { ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import { type Cluster, isStandby } from '../../api/postgres/cluster.ts';
import { groupOf, wantedInstances } from '../../api/postgres/groups.ts';
import type { Pooler } from '../../api/postgres/pooler-spec.ts';
import { connectionDefaults, settingsOf } from '../../builders/postgres/configuration/parameters.ts';
import { podIntent } from '../../builders/postgres/pods/pod-intent.ts';
import { amountOf, describeBytes } from '../../lib/quantity.ts';
import { millisecondsOf } from '../../lib/time.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import { normalised } from './restarts.ts';
import type { Surroundings } from './surroundings.ts';

const FULL_VARIANT = /^(postgis.*|address_standardizer.*|pg_cron|pg_partman|pg_repack|hypopg)$/;
const BLOCK_BYTES = 8192;

function lackingExtensions({ spec }: Cluster, before?: ClusterSpec, available?: string[]): string[] {
  const declared = (of?: ClusterSpec): string[] =>
    (of?.databases ?? []).flatMap(({ ensure, extensions }) =>
      ensure === 'present' ? extensions.map(({ name }) => name) : [],
    );
  const known = before?.image === spec.image ? declared(before) : [];
  return [...new Set(declared(spec))].flatMap((name) => {
    if (available)
      return available.includes(name) ? [] : `The image lacks the extension ${name}, so it will not be made.`;
    return FULL_VARIANT.test(name) && !known.includes(name)
      ? `The extension ${name} needs the full variant of the image. No instance runs this image yet, so that is unchecked.`
      : [];
  });
}

function tooManyBuffers(cluster: Cluster): string[] {
  const { shared_buffers: given } = settingsOf(cluster.spec.parameters);
  const bytes = given ? Number(normalised(given, '8kB')) * BLOCK_BYTES : 0;
  return wantedInstances(cluster)
    .flatMap((instance) => {
      const { limits, requests } = podIntent(cluster, groupOf(cluster, instance)).resources;
      const memory = amountOf(limits?.memory ?? requests?.memory ?? 0);
      return memory > 0 && bytes >= memory
        ? `shared_buffers is ${given}, but ${instance} ${limits?.memory ? 'is limited to' : 'requests'} ${describeBytes(memory)} of memory, so it may be killed once the buffers are in use.`
        : [];
    })
    .slice(0, 1);
}

/** Each pod has a pool for each role. Only those whose Secret points at it are known, so this is the least. */
function connectionsOf({ roles }: ClusterSpec, { name, instances, parameters }: Pooler): number {
  const setting = (key: string): number => Number(settingsOf(parameters)[key] ?? 0);
  const pools = Math.max(roles.filter(({ secret }) => secret?.service === name).length, 1);
  const [size, limit] = [
    (setting('default_pool_size') || 20) + setting('reserve_pool_size'),
    setting('max_db_connections'),
  ];
  return instances * Math.min(pools * Math.min(size, setting('max_user_connections') || size), limit || Infinity);
}

function tooManyPooled({ spec }: Cluster): string[] {
  const settings = { ...connectionDefaults(spec), ...settingsOf(spec.parameters) };
  const { max_connections = 100, superuser_reserved_connections = 3, reserved_connections = 0 } = settings;
  const offered = Number(max_connections) - Number(superuser_reserved_connections) - Number(reserved_connections);
  const pooled = spec.poolers
    .filter(({ target }) => target === 'primary')
    .reduce((sum, pooler) => sum + connectionsOf(spec, pooler), 0);
  return pooled > offered
    ? [
        `The poolers may open ${pooled} connections to the primary, which has ${offered} for applications. Lower default_pool_size, or raise max_connections.`,
      ]
    : [];
}

function sharedArchives(cluster: Cluster, archivers?: Map<string, string>): string[] {
  return (isStandby(cluster) ? [] : cluster.spec.backup.repositories).flatMap((repository) => {
    const location = locationOf(repository, cluster);
    const other = archivers?.get(location);
    return other
      ? `The cluster ${other} archives to ${location} too. Only its owner may, so the other one gets no backups there. Give the repository ${repository.name} a path of its own.`
      : [];
  });
}

function keptVolumes({ cluster: { spec, status }, instances, now }: Observation, before?: ClusterSpec): string[] {
  const unwanted = instances.flatMap(({ wanted, volume, workload }) =>
    !wanted && volume && !workload ? volume.name : [],
  );
  const { upgradedAt = '', volumes = [] } = status.beforeUpgrade ?? {};
  const isOver = (of?: ClusterSpec): boolean =>
    !!of && now > Date.parse(upgradedAt) + millisecondsOf(of.upgrade.keepOldFor);
  const { volumes: policy } = spec.deletionPolicy;
  return [
    ...unwanted.map((name) => `The kept volume ${name} will be deleted, since the spec asks for no such instance.`),
    ...(isOver(spec) && !isOver(before)
      ? [
          `The volumes from before the upgrade will be deleted, and it can no longer be reverted: ${volumes.join(', ')}.`,
        ]
      : []),
    ...(policy === 'Delete' && before?.deletionPolicy.volumes !== policy && instances.some(({ volume }) => volume)
      ? ['The volumes will no longer be kept when the cluster is deleted.']
      : []),
  ];
}

/** Of the spec's own faults, only those that this edit brings. */
export function warningsFor(observation: Observation, before?: ClusterSpec, around: Surroundings = {}): string[] {
  const { cluster } = observation;
  const faultsOf = (spec: ClusterSpec): string[] =>
    [tooManyBuffers, tooManyPooled].flatMap((find) => find({ ...cluster, spec }));
  const earlier = before ? faultsOf(before) : [];
  return [
    ...lackingExtensions(cluster, before, around.extensions),
    ...faultsOf(cluster.spec).filter((fault) => !earlier.includes(fault)),
    ...sharedArchives(cluster, around.archivers),
    ...keptVolumes(observation, before),
  ];
}
