import type { Command } from '../../../actors/common/actor.ts';
import type { AdmittedHost } from '../../../api/postgres/cluster-status.ts';
import { groupOf } from '../../../api/postgres/groups.ts';
import { type HostedCluster, isHosted } from '../../../api/postgres/host-names.ts';
import { POSTGRES_PORT } from '../../../api/postgres/names.ts';
import { fileChanges, hostFiles } from '../../../builders/postgres/hosts/files.ts';
import { podIntent } from '../../../builders/postgres/pods/pod-intent.ts';
import { memoize } from '../../../lib/memoize.ts';
import type { Container, HostReport, HostsView, HostFacts } from '../../../observe/postgres/host-report.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { RuleResult } from '../../cluster/types.ts';
import { leaderOf } from '../members/health.ts';
import type { Rule } from '../types.ts';

// The rules in this folder do for hosts what Kubernetes does for pods.

/** A host that answers, and whose `dataPath` is this cluster's. */
export interface OwnedHost {
  host: AdmittedHost;
  address: string;
  facts: HostFacts;
  /** It has the files that containers mount, as they should be. */
  hasFiles: boolean;
  container: (name: string) => Container | undefined;
}

export interface HostedObservation extends HostsView {
  observation: Observation;
  cluster: HostedCluster;
  admittedHosts: AdmittedHost[];
  /** That of the spec, which `cluster` has only once it has been found free. */
  declaredPort: number;
  ownedHosts: OwnedHost[];
  reportOf: (address: string) => HostReport | undefined;
}

export const hostedOf = memoize((observation: Observation): HostedObservation | undefined => {
  const { cluster, hosts } = observation;
  if (!hosts || !isHosted(cluster)) return undefined;
  const admittedHosts = cluster.status.hosts ?? [];
  const reportOf = (address: string): HostReport | undefined => hosts.reports.find((each) => each.address === address);
  const ownedHosts = admittedHosts.flatMap((host): OwnedHost[] => {
    const { address } = host;
    const { facts } = reportOf(address) ?? {};
    if (facts?.owner?.uid !== cluster.uid || facts.dockerProblem) return [];
    const wanted = hostFiles(cluster, observation, host);
    const { written, removed } = fileChanges(wanted, facts);
    const hasFiles = 'tls/member.crt' in wanted && Object.keys(written).length + removed.length === 0;
    return [
      { host, address, facts, hasFiles, container: (name) => facts.containers.find((each) => each.name === name) },
    ];
  });
  const { port: declaredPort = POSTGRES_PORT } = observation.resource.spec as { port?: number };
  return { ...hosts, observation, cluster, declaredPort, admittedHosts, ownedHosts, reportOf };
});

/** A rule that has nothing to say of a cluster of pods. */
export function onHosts<C extends Command = never>(rule: (hosted: HostedObservation) => RuleResult<C>): Rule<C> {
  return (observation) => {
    const hosted = hostedOf(observation);
    return hosted && rule(hosted);
  };
}

/** For etcd and keepalived: the primary's, which gets a new image last, when the replicas have proven it. */
export function provenImage({ observation, cluster, ownedHosts }: HostedObservation): string {
  const leader = leaderOf(observation)?.pod?.object;
  const running = ownedHosts.flatMap(({ facts }) => facts.containers).filter(({ state }) => state === 'running');
  const images = [running.find(({ id }) => id === leader?.metadata.uid), running.find(({ pod }) => !pod)];
  return images.find(Boolean)?.image ?? podIntent(cluster, groupOf(cluster, '')).image;
}
