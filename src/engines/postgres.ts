import { readSSHLogin } from '../actors/postgres/user-secrets.ts';
import type { Cluster } from '../api/postgres/cluster.ts';
import { isHosted } from '../api/postgres/host-names.ts';
import type { Kube } from '../kube/client.ts';
import { Connection } from '../kube/connection.ts';
import { getObject } from '../kube/read.ts';
import { clusterMachine } from '../machines/cluster/cluster-machine.ts';
import { graphOf } from '../machines/graph/graph-of.ts';
import { accessRegion } from '../machines/postgres/access/chart.ts';
import { archivingRegion, backupsRegion } from '../machines/postgres/backups/chart.ts';
import { checkingRegion } from '../machines/postgres/checking/chart.ts';
import { deletingChart } from '../machines/postgres/deleting/chart.ts';
import { drillsRegion } from '../machines/postgres/drills/chart.ts';
import { isBlocked, isComplete, isEstablished, isQuiet, isServing } from '../machines/postgres/guards.ts';
import { hostsRegion } from '../machines/postgres/hosts/chart.ts';
import { operationsRegion } from '../machines/postgres/operations/chart.ts';
import { pausedChart } from '../machines/postgres/pausing/chart.ts';
import { rebuildingJob } from '../machines/postgres/rebuilding/chart.ts';
import { creatingChart, repairing } from '../machines/postgres/repairing/chart.ts';
import { upkeepRegion } from '../machines/postgres/resources/chart.ts';
import { restoringJob } from '../machines/postgres/restoring/chart.ts';
import { routingRegion } from '../machines/postgres/routing/chart.ts';
import { reporting } from '../machines/postgres/status/chart.ts';
import { updatingJob } from '../machines/postgres/updating/chart.ts';
import type { Observation } from '../observe/postgres/observation.ts';
import { observe } from '../observe/postgres/observe.ts';
import { HostRuntime } from '../runtimes/hosts/host-runtime.ts';
import { podRuntime } from '../runtimes/pods/pod-runtime.ts';
import type { Runtime } from '../runtimes/runtime.ts';

/** With `onChange`, it watches what Kubernetes does not. */
function runtimeOf(cluster: Cluster, connection: Connection, onChange?: () => void): Runtime {
  if (!isHosted(cluster)) return podRuntime(connection, cluster.namespace);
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

const machine = clusterMachine<Observation>({
  isServing,
  isEstablished,
  isComplete,
  isBlocked,
  isQuiet,
  leaseExpires: ({ store }) => store.leaseExpires,
  repairing,
  creating: creatingChart,
  restoring: restoringJob,
  rebuilding: rebuildingJob,
  updating: updatingJob,
  paused: pausedChart,
  deleting: deletingChart,
  beforeLifecycle: { upkeep: upkeepRegion, hosts: hostsRegion, routing: routingRegion, checking: checkingRegion },
  afterLifecycle: {
    operations: operationsRegion,
    access: accessRegion,
    archiving: archivingRegion,
    backups: backupsRegion,
    drills: drillsRegion,
  },
  reporting,
});

/** The parts that run a PostgresCluster. */
export const postgres = { observe, runtimeOf, machine, ...graphOf(machine) };
