import type { CommonResource } from '../../api/common/cluster.ts';
import { withDefaults } from '../../api/common/defaults.ts';
import { describeIssues } from '../../api/common/fields.ts';
import { annotations, labels } from '../../api/common/names.ts';
import { type Live, type LiveObject, secretText } from '../../api/common/objects.ts';
import { kindOfRun } from '../../api/common/run.ts';
import type { Settings } from '../../api/operator/settings.ts';
import type { RedisBackup } from '../../api/redis/backup.ts';
import { groupFile, memberReport, redisGate } from '../../api/redis/contract.ts';
import { type FailoverSpec, failoverSpec } from '../../api/redis/failover-spec.ts';
import type { Failover } from '../../api/redis/failover.ts';
import { REDIS, redisNames } from '../../api/redis/names.ts';
import type { RedisOperation } from '../../api/redis/operation.ts';
import { memoize } from '../../lib/memoize.ts';
import { readJson } from '../../lib/read-json.ts';
import { lastAppliedSpec } from '../common/applied-spec.ts';
import { observeInstances } from '../common/instances.ts';
import { childOf } from '../common/observation.ts';
import { type CommonSources, observeCommon } from '../common/observe.ts';
import { observeCommonPod } from '../common/pod.ts';
import type { RedisInstance, RedisObservation, RedisPod } from './observation.ts';
import { observeTaskPod } from './task-pod.ts';

interface Read {
  cluster: Failover;
  invalid?: string;
  invalidEdit?: string;
}

const readers = memoize((settings: Settings) =>
  memoize(({ metadata: { name, namespace = '', uid }, spec: given, status = {} }: CommonResource): Read => {
    const { data, error } = failoverSpec.safeParse(given);
    // A group whose spec is unusable can still be deleted.
    const spec = data ?? failoverSpec.parse({ deletionPolicy: (given as Partial<FailoverSpec>).deletionPolicy });
    const identity = { engine: REDIS, name, namespace, uid, status, settings };
    return {
      cluster: { ...identity, spec: withDefaults(spec, identity, 'redisResources') },
      invalid: error && describeIssues(error, 'spec'),
    };
  }),
);

/** The same object for as long as the resource is, so that what was derived from it can be kept. */
export const failoverOf = (resource: CommonResource, settings: Settings): Read => readers(settings)(resource);

/** An invalid edit stops only itself. All else goes on by the last valid spec. */
function usableFailover({ resource, settings, objects }: CommonSources): Read {
  const { cluster, invalid } = failoverOf(resource, settings);
  const earlier = invalid && lastAppliedSpec(failoverSpec, cluster, objects);
  const { deletionPolicy } = cluster.spec;
  return earlier
    ? {
        cluster: { ...cluster, spec: withDefaults({ ...earlier, deletionPolicy }, cluster, 'redisResources') },
        invalidEdit: invalid,
      }
    : { cluster, invalid };
}

function observeRedisPod(pod: Live<'Pod'>, now: number): RedisPod {
  const marks = pod.metadata.annotations ?? {};
  const isRunning = pod.status?.containerStatuses?.some(
    ({ name, state }) => name === REDIS.container && state?.running,
  );
  const member = isRunning ? readJson(memberReport, marks[annotations.member]) : undefined;
  return {
    ...observeCommonPod(pod, REDIS.container, now),
    member,
    nodeHost: pod.status?.hostIP,
    probe: member?.disk && { ...member.disk, dataBytes: member.disk.usedBytes },
    isLetIn: !!member && readJson(redisGate, marks[annotations.gate])?.incarnation === member.incarnation,
  };
}

function instancesOf(cluster: Failover, children: LiveObject[], now: number, isSentinel: boolean): RedisInstance[] {
  const { spec } = cluster;
  const [group, nameOf] = isSentinel ? [spec.sentinels, redisNames.sentinel] : [spec, redisNames.server];
  const wanted = Array.from({ length: group.instances }, (_, index) => nameOf(cluster, index + 1));
  const pattern = nameOf(cluster, 0).replace(/0$/, '\\d+');
  const own = children.filter(({ metadata }) => new RegExp(`^${pattern}`).test(metadata.name));
  return observeInstances(
    { wanted, pattern, label: isSentinel ? labels.sentinel : labels.instance },
    own,
    now,
    (name, pod) => ({
      isSentinel,
      group,
      pod: pod && observeRedisPod(pod, now),
      host: childOf({ children }, 'Service', name)?.spec?.clusterIP,
      nodePort: childOf({ children }, 'Service', name)?.spec?.ports?.[0]?.nodePort,
    }),
  );
}

const fileIn = memoize((secret: Live<'Secret'>) => readJson(groupFile, secretText(secret, 'group.json')));

export function observeRedis(sources: CommonSources): RedisObservation {
  const read = usableFailover(sources);
  const { cluster } = read;
  const { runs, ...common } = observeCommon(sources, cluster);
  const secret = childOf(common, 'Secret', redisNames.groupSecret(cluster));
  return {
    ...common,
    ...read,
    instances: instancesOf(cluster, common.children, sources.now, false),
    sentinels: instancesOf(cluster, common.children, sources.now, true),
    operations: common.operations as RedisOperation[],
    backups: runs.filter((run) => kindOfRun(run) === 'Backup') as RedisBackup[],
    drills: runs.filter(({ spec }) => spec.type === 'Drill') as RedisOperation[],
    scratchPods: common.children
      .filter(({ kind, metadata }) => kind === 'Pod' && metadata.labels?.[labels.scratch])
      .map((pod) => observeTaskPod(pod, sources.now)),
    // That of an earlier group of this name has its addresses.
    group: secret?.metadata.labels?.[labels.clusterUID] === cluster.uid ? fileIn(secret) : undefined,
  };
}
