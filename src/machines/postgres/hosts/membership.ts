import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { ClaimHost } from '../../../actors/postgres/hosts/claim-host.ts';
import type { VacateHost } from '../../../actors/postgres/hosts/vacate-host.ts';
import { FINALIZER } from '../../../api/common/names.ts';
import {
  declaredHosts,
  type HostAddress,
  hostsToReach,
  instanceOn,
  nextAdmittedHosts,
} from '../../../api/postgres/admitted-hosts.ts';
import type { AdmittedHost } from '../../../api/postgres/cluster-status.ts';
import { ETCD } from '../../../api/postgres/host-names.ts';
import { canonical } from '../../../lib/digest.ts';
import { SECOND } from '../../../lib/time.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, stalled, transientProblem, warningEvent } from '../../common/decisions.ts';
import { STALLED_AFTER_MS } from '../../common/diagnosis/problems.ts';
import { instanceNamed, isPromotable } from '../../common/members.ts';
import { leaderOf, runsAsReplica } from '../members/health.ts';
import { writeStatus } from '../status/write-status.ts';
import { hasLostItsMark, portsInTheWay, problemsOf } from './check.ts';
import { type HostedObservation, onHosts } from './observation.ts';

const DEAD_AFTER_MS = 30 * SECOND;
const PASSING_CAUSES = ['Unreachable', 'SurveyFailed'];

const joining = ({ cluster, admittedHosts }: HostedObservation): HostAddress[] =>
  declaredHosts(cluster.spec.hosts).filter((host) => admittedHosts.every(({ address }) => address !== host.address));

function passes(hosted: HostedObservation, host: HostAddress): boolean {
  const report = hosted.reportOf(host.address);
  return !!report?.facts && problemsOf(hosted, host, report).length === 0;
}

/** To two digits, since some file systems never give the same size twice. */
export function wantedHosts(hosted: HostedObservation): AdmittedHost[] {
  return nextAdmittedHosts(hosted.cluster.spec.hosts, hosted.admittedHosts, (address) => {
    const bytes = hosted.reportOf(address)?.facts?.diskBytes;
    return bytes && Number(bytes.toPrecision(2));
  });
}

function hasPortsInTheWay(hosted: HostedObservation): boolean {
  return declaredHosts(hosted.cluster.spec.hosts).some((host) => {
    const owned = hosted.ownedHosts.find(({ address }) => address === host.address);
    return owned && portsInTheWay(hosted, host, owned.facts).length > 0;
  });
}

/** A member that takes another's name or address joins only once that one has gone, and the last instance never goes. */
export function membersRefusal(hosted: HostedObservation): string | undefined {
  return wantedHosts(hosted).some(({ role, leaving }) => role === 'instance' && !leaving)
    ? undefined
    : 'Every instance would have to leave before another could join. Give one of the new members both a new name and a new address';
}

export function votersWarning({ cluster }: HostedObservation): string | undefined {
  return cluster.spec.hosts.members.length < 3
    ? 'With fewer than three members, etcd has one voter. While its host is down there is no failover, and the primary stops taking writes if another instance is down too. Add a witness'
    : undefined;
}

/** Nothing is changed on any host, and no member is removed, until every new one has passed its check. */
export const admitHosts = onHosts<WriteStatus>((hosted) => {
  const { observation, cluster, admittedHosts } = hosted;
  if (observation.invalid || !observation.resource.metadata.finalizers?.includes(FINALIZER)) return undefined;
  if (!joining(hosted).every((host) => passes(hosted, host))) return undefined;
  if (hasPortsInTheWay(hosted) || membersRefusal(hosted)) return undefined;
  const [hosts, hostPort, hostWarning] = [wantedHosts(hosted), hosted.declaredPort, votersWarning(hosted)];
  const isWarned = hostWarning === cluster.status.hostWarning;
  if (canonical(hosts) === canonical(admittedHosts) && hostPort === cluster.status.hostPort && isWarned)
    return undefined;
  return writeStatus(
    'Noting the hosts',
    { hosts, hostPort, hostWarning },
    hostWarning && !isWarned ? warningEvent('OneVoter', hostWarning) : [],
  );
});

export const claimHosts = onHosts<ClaimHost>((hosted) =>
  hosted.admittedHosts.flatMap((host): Decision<ClaimHost>[] => {
    const { address, leaving } = host;
    const { facts } = hosted.reportOf(address) ?? {};
    if (leaving || !facts || facts.owner?.uid === hosted.cluster.uid || !passes(hosted, host)) return [];
    const onlyMark = hasLostItsMark(hosted.cluster, facts);
    const command = { type: 'ClaimHost', subject: address, address, former: facts.owner, onlyMark } as const;
    return [{ reason: `Setting up ${address}`, command }];
  }),
);

export const leftBehind = ({ cluster }: HostedObservation, addresses: string[]): string =>
  `Containers and data may be left on ${addresses.join(', ')}. Remove those labelled howdah.dev/data-path=${cluster.spec.hosts.dataPath}, and that directory if its data is not needed`;

function mayHoldTheOnlyData({ observation, cluster }: HostedObservation, { role }: AdmittedHost): boolean {
  // While none leads, a replica may lack the last commits.
  const leader = leaderOf(observation);
  const isKept =
    !!leader &&
    observation.instances.some((each) => each.wanted && isPromotable(each) && (each === leader || runsAsReplica(each)));
  return role !== 'witness' && !!cluster.status.systemID && !isKept;
}

/** Once its instance has been removed, as any is, and it is no longer in etcd. */
export const dismissHosts = onHosts<VacateHost | WriteStatus>((hosted) => {
  const { observation, cluster, admittedHosts, ownedHosts, etcd } = hosted;
  return admittedHosts.flatMap((host): Decision<VacateHost | WriteStatus>[] => {
    const { address, leaving } = host;
    const isNeeded =
      instanceNamed(observation, instanceOn(cluster, host)) ?? etcd?.members.find((each) => each.address === address);
    if (!leaving || !etcd || isNeeded) return [];
    if (ownedHosts.some((owned) => owned.host === host))
      return [
        {
          reason: `Clearing ${address}`,
          command: { type: 'VacateHost', subject: address, address, keepVolumes: false },
        },
      ];
    const { facts, since = observation.now } = hosted.reportOf(address) ?? {};
    const isClear = facts && !facts.dockerProblem;
    if (!isClear && observation.now - since < DEAD_AFTER_MS) return [];
    if (!isClear && mayHoldTheOnlyData(hosted, host))
      return [
        stalled(
          'DataOnLeavingHost',
          `${address} does not answer, and stays a member until another instance leads. Bring it back, fail over, or restore a backup`,
        ),
      ];
    const events = isClear
      ? normalEvent('HostRemoved', `${address} is no longer used`)
      : warningEvent('HostLeft', leftBehind(hosted, [address]));
    return [writeStatus(`Forgetting ${address}`, { hosts: admittedHosts.filter((each) => each !== host) }, events)];
  });
});

export function hostProblems(hosted: HostedObservation, hosts: HostAddress[]): string[] {
  return hosts.flatMap((host) => {
    const report = hosted.reportOf(host.address);
    return report ? problemsOf(hosted, host, report) : [];
  });
}

/** All together, so that one message shows what there is to mend. */
export const reportHostProblems = onHosts((hosted) => {
  const { observation, cluster, reports } = hosted;
  const hosts = hostsToReach(cluster).filter(({ leaving }) => !leaving);
  const problems = hostProblems(hosted, hosts);
  const mayPass = reports.every(({ problem }) => !problem || PASSING_CAUSES.includes(problem.cause));
  const lasting = hosts.filter(
    ({ address }) => observation.now - (hosted.reportOf(address)?.since ?? Infinity) > STALLED_AFTER_MS,
  );
  const refusal = observation.invalid ? undefined : membersRefusal(hosted);
  if (refusal) return stalled('NoInstanceStays', [refusal, ...problems].join('. '));
  if (problems.length === 0) return undefined;
  // A member's Docker may come back and its disk clear with no change. A new host's problems wait for the user.
  const needsHelp = hostProblems(hosted, [...joining(hosted), ...lasting]).length > 0;
  return (mayPass && !needsHelp ? transientProblem : stalled)('HostProblem', problems.join('. '));
});

export const reportHosts = onHosts((hosted) => {
  const { ownedHosts, etcd } = hosted;
  const unpulled = ownedHosts.find(({ facts, container }) => facts.pullProblem && !container(ETCD) && !etcd);
  if (unpulled)
    return transientProblem(
      'ImageNotPulled',
      `${unpulled.address} cannot pull the image: ${unpulled.facts.pullProblem?.message}`,
    );
  if (hosted.cluster.status.dataID && hosted.observation.now - (hosted.etcdLostAt ?? Infinity) > DEAD_AFTER_MS)
    return transientProblem('NoQuorum', 'etcd has no quorum, so there is no failover and the members are unknown');
  const [unchecked] = joining(hosted).filter((host) => !passes(hosted, host));
  if (unchecked) return { reason: `Checking ${unchecked.address}` };
  const leaving = hosted.admittedHosts.find((host) => host.leaving);
  return etcd
    ? leaving && { reason: `Removing the host ${leaving.address}` }
    : { reason: 'Waiting for etcd to have a quorum' };
});
