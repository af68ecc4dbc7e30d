import type { Live } from '../../../api/common/objects.ts';
import { type HostAddress, instanceOn } from '../../../api/postgres/admitted-hosts.ts';
import type { HostedCluster } from '../../../api/postgres/host-names.ts';
import { names } from '../../../api/postgres/names.ts';
import { monitoringOf } from '../../../builders/postgres/monitoring.ts';
import { describeBytes, MiB } from '../../../lib/quantity.ts';
import {
  type HostFacts,
  type HostReport,
  isBehindNAT,
  isFull,
  isSkewed,
  MOST_SKEW_SECONDS,
} from '../../../observe/postgres/host-report.ts';
import type { HostedObservation } from './observation.ts';

const LEAST_FREE_BYTES = 512 * MiB;

export const hasOwnContainers = ({ uid }: HostedCluster, { containers }: HostFacts): boolean =>
  containers.some(({ clusterUID }) => clusterUID === uid);

/** Only the file that names the owner was deleted or edited. */
export const hasLostItsMark = (cluster: HostedCluster, facts: HostFacts): boolean =>
  !facts.owner && hasOwnContainers(cluster, facts) && facts.entries.includes('files');

function dataPathProblem(cluster: HostedCluster, facts: HostFacts): string | undefined {
  const { dataPath } = cluster.spec.hosts;
  const { owner, containers } = facts;
  if (!owner) {
    const [entry] = facts.entries.filter((name) => !['lost+found', 'lock', 'owner.new'].includes(name));
    // A new copy would fill the root disk, and be hidden when the real one is back.
    if (!entry && hasOwnContainers(cluster, facts))
      return `${dataPath} is empty, though this cluster's containers are there: mount its disk, or remove them to start afresh`;
    return entry && !hasLostItsMark(cluster, facts) ? `${dataPath} is not empty, and is not Howdah's` : undefined;
  }
  const whose = `the cluster ${owner.namespace}/${owner.name}`;
  if (owner.namespace !== cluster.namespace || owner.name !== cluster.name) return `${dataPath} belongs to ${whose}`;
  // It may be another Kubernetes cluster's, and in use.
  return containers.some(({ state }) => state === 'running')
    ? `${dataPath} belongs to ${whose} with the UID ${owner.uid}, whose containers still run`
    : undefined;
}

function takenPorts({ cluster, declaredPort }: HostedObservation, { role }: HostAddress, facts: HostFacts): number[] {
  const { etcd, etcdPeer, patroni, metrics } = cluster.spec.hosts.ports;
  const own = role === 'witness' ? [] : [declaredPort, patroni, ...(monitoringOf(cluster) ? [metrics] : [])];
  return hasOwnContainers(cluster, facts)
    ? []
    : [...own, etcd, etcdPeer].filter((port) => facts.listening.includes(port));
}

/** On a host of this cluster's: those that a new `port`, or an instance in place of a witness, would find taken. */
export function portsInTheWay(
  { cluster, declaredPort }: HostedObservation,
  host: HostAddress,
  facts: HostFacts,
): number[] {
  if (host.role === 'witness' || host.leaving) return [];
  const { pod } = facts.containers.find(({ name }) => name === names.pod(instanceOn(cluster, host))) ?? {};
  const variables = (pod as Live<'Pod'> | undefined)?.spec?.containers[0]?.env ?? [];
  const isOwn = (port: number): boolean => variables.some(({ value }) => Number(value) === port);
  return [declaredPort, cluster.spec.hosts.ports.patroni].filter(
    (port) => facts.listening.includes(port) && !isOwn(port),
  );
}

/** All that is wrong with a host. One that is not yet this cluster's must pass more. */
export function problemsOf(hosted: HostedObservation, host: HostAddress, { facts, problem }: HostReport): string[] {
  const { cluster } = hosted;
  if (!facts) return problem ? [problem.message] : [];
  const isNew = facts.owner?.uid !== cluster.uid;
  const { dockerProblem, skewMs, freeBytes } = facts;
  const taken = (isNew ? takenPorts : portsInTheWay)(hosted, host, facts);
  const found = [
    dockerProblem && `Docker does not work (${dockerProblem})`,
    taken.length > 0 && `something listens on the port${taken.length > 1 ? 's' : ''} ${taken.join(', ')}`,
    isNew
      ? freeBytes < LEAST_FREE_BYTES && `the disk has less than ${describeBytes(LEAST_FREE_BYTES)} free`
      : isFull(facts) && 'the disk is full, so make room on it',
    isSkewed(facts) && `the clock is more than ${MOST_SKEW_SECONDS} s ${skewMs > 0 ? 'ahead' : 'behind'}`,
    isNew && dataPathProblem(cluster, facts),
    isBehindNAT(host.address, facts) &&
      host.role !== 'witness' &&
      Object.keys(cluster.spec.hosts.virtualIPs).length > 0 &&
      'no interface has that address, so virtualIPs cannot work',
  ].filter(Boolean);
  return found.length > 0 ? [`On ${host.address}, ${found.join('; ')}`] : [];
}
