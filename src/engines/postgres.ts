import { readSSHLogin } from '../actors/postgres/user-secrets.ts';
import type { Cluster } from '../api/postgres/cluster.ts';
import { isHosted } from '../api/postgres/host-names.ts';
import { POSTGRES } from '../api/postgres/names.ts';
import type { Kube } from '../kube/client.ts';
import { Connection } from '../kube/connection.ts';
import { getObject } from '../kube/read.ts';
import { clusterMachine } from '../machines/cluster/cluster-machine.ts';
import { lifecycleGuards } from '../machines/common/guards.ts';
import { operationsRegion } from '../machines/common/operations/chart.ts';
import { graphOf } from '../machines/graph/graph-of.ts';
import { accessRegion } from '../machines/postgres/access/chart.ts';
import { archivingRegion, backupsRegion } from '../machines/postgres/backups/chart.ts';
import { checkingRegion } from '../machines/postgres/checking/chart.ts';
import { deletingChart } from '../machines/postgres/deleting/chart.ts';
import { drillsRegion } from '../machines/postgres/drills/chart.ts';
import { isQuiet, isSettled } from '../machines/postgres/guards.ts';
import { hostsRegion } from '../machines/postgres/hosts/chart.ts';
import { importRegion } from '../machines/postgres/importing/chart.ts';
import { instanceStateOf, isFollowing, leaderOf } from '../machines/postgres/members/health.ts';
import { members } from '../machines/postgres/members/members.ts';
import { postgresMetrics } from '../machines/postgres/metrics.ts';
import { operationRules } from '../machines/postgres/operations/operations.ts';
import { pausedChart } from '../machines/postgres/pausing/chart.ts';
import { rebuildingJob } from '../machines/postgres/rebuilding/chart.ts';
import { creatingChart, repairing } from '../machines/postgres/repairing/chart.ts';
import { upkeepRegion } from '../machines/postgres/resources/chart.ts';
import { restoringJob } from '../machines/postgres/restoring/chart.ts';
import { routingRegion } from '../machines/postgres/routing/chart.ts';
import { reporting } from '../machines/postgres/status/chart.ts';
import { statusParts } from '../machines/postgres/status/parts.ts';
import { updatingJob } from '../machines/postgres/updating/chart.ts';
import type { Instance, Observation } from '../observe/postgres/observation.ts';
import { clusterOf, observe } from '../observe/postgres/observe.ts';
import { lockEnd } from '../observe/postgres/store.ts';
import { HostRuntime } from '../runtimes/hosts/host-runtime.ts';
import { podRuntime } from '../runtimes/pods/pod-runtime.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Engine, MemberState } from './engine.ts';

function runtimeOf(cluster: Cluster, connection: Connection, onChange?: () => void): Runtime {
  if (!isHosted(cluster)) return podRuntime(connection, cluster);
  const reader = {
    observation: { cluster },
    kube: { get: ((address) => getObject(connection, address)) as Kube['get'] },
  };
  return new HostRuntime(
    cluster,
    ({ address, sshPort, credentialsSecret }) =>
      readSSHLogin(reader, { host: address, port: sshPort, credentialsSecret }),
    onChange,
  );
}

const machine = clusterMachine({
  ...lifecycleGuards(members),
  isQuiet,
  isSettled,
  repairing,
  creating: creatingChart,
  restoring: restoringJob,
  rebuilding: rebuildingJob,
  updating: updatingJob,
  paused: pausedChart,
  deleting: deletingChart,
  beforeLifecycle: { upkeep: upkeepRegion, hosts: hostsRegion, routing: routingRegion, checking: checkingRegion },
  afterLifecycle: {
    operations: operationsRegion(operationRules),
    access: accessRegion,
    archiving: archivingRegion,
    backups: backupsRegion,
    drills: drillsRegion,
    import: importRegion,
  },
  reporting,
});

function conditionOf({ pod }: Instance): string {
  if (!pod) return 'no pod';
  if (pod.terminating) return 'stopping';
  if (pod.member?.streaming) return 'streaming';
  return (pod.problem?.cause ?? pod.member?.state ?? 'starting').slice(0, 100);
}

function memberOf(observation: Observation, instance: Instance, leader?: Instance): MemberState {
  const { member, node } = instance.pod ?? {};
  const { role, ready, lagBytes } = instanceStateOf(observation, instance);
  return {
    name: instance.name,
    role,
    ready,
    condition: conditionOf(instance),
    streamsFrom: isFollowing(observation, instance) ? leader?.name : undefined,
    synchronous: observation.store.syncStandbys.includes(instance.name),
    lagBytes: role === 'replica' ? lagBytes : undefined,
    timeline: member?.timeline,
    node,
  };
}

function membersOf(observation: Observation): MemberState[] {
  const leader = leaderOf(observation);
  return observation.instances.map((instance) => memberOf(observation, instance, leader));
}

/** The parts that run a PostgresCluster. */
export const postgres = {
  names: POSTGRES,
  machine,
  status: statusParts,
  metrics: postgresMetrics,
  clusterOf,
  observe,
  runtimeOf,
  lockEnd,
  membersOf,
  reportCommands: {
    'patroni-members.txt': ['patronictl', 'list', '--extended'],
    'patroni-history.txt': ['patronictl', 'history'],
    'patroni-config.yaml': ['patronictl', 'show-config'],
    'probe.json': ['howdah-probe'],
    'controldata.txt': ['pg_controldata'],
  },
  ...graphOf(machine),
} satisfies Engine;
