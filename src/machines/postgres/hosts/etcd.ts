import type { RunContainer } from '../../../actors/postgres/hosts/containers.ts';
import type { ChangeEtcd, ResetEtcd } from '../../../actors/postgres/hosts/etcd.ts';
import { instanceOn } from '../../../api/postgres/admitted-hosts.ts';
import type { RosterEntry } from '../../../api/postgres/cluster-status.ts';
import { ADMITTED_KEY, ETCD } from '../../../api/postgres/host-names.ts';
import { names } from '../../../api/postgres/names.ts';
import { etcdContainer, hashOf } from '../../../builders/postgres/hosts/containers.ts';
import { canonical, digest } from '../../../lib/digest.ts';
import { MINUTE, SECOND } from '../../../lib/time.ts';
import type { ContainerSpec, EtcdChange, EtcdMember, EtcdState } from '../../../observe/postgres/host-report.ts';
import type { Verdict } from '../../cluster/types.ts';
import { announce, warn } from '../../common/decisions.ts';
import { run } from './containers.ts';
import { type Hosted, onHosts, provenImage, type Site } from './observation.ts';

// etcd is founded on one host. Every other member joins as a learner, which takes nothing from the quorum if it fails.

const START_MS = 20 * SECOND;
const STEADY_MS = 10 * SECOND;

/** Two voters would fail with either host, so there are three or one. Those that vote already stay, but for a witness. */
function wantedVoters({ cluster, roster, etcd }: Hosted): string[] {
  // By the roster, since an edit may never be admitted. A member that waits for another to leave counts too.
  const hasSuccessor = ({ name, address }: RosterEntry): boolean =>
    cluster.spec.hosts.members.some((member) => member.name === name || member.address === address);
  const count = roster.filter((host) => !host.leaving || hasSuccessor(host)).length < 3 ? 1 : 3;
  const demerits = ({ address, role }: RosterEntry): number =>
    4 * Number((role === 'witness') !== (count === 3)) +
    2 * Number(!etcd?.members.some((member) => member.address === address)) +
    Number(role === 'readReplica');
  return roster
    .filter(({ leaving }) => !leaving)
    .sort((a, b) => demerits(a) - demerits(b))
    .slice(0, count)
    .map(({ address }) => address);
}

function containerFor(hosted: Hosted, site: Site, members?: EtcdMember[]): ContainerSpec {
  const [image, trust] = [provenImage(hosted), digest(site.survey.files['tls/own-ca.crt'] ?? '')];
  return etcdContainer(hosted.cluster, site.address, { image, trust, members, isFresh: !site.survey.hasEtcdData });
}

const hasEtcd = (site: Site): boolean => site.survey.hasEtcdData || !!site.container(ETCD);

function change(what: EtcdChange, reason: string): Verdict<ChangeEtcd> {
  const notices = what.verb === 'promote' || what.verb === 'remove' ? announce('EtcdChanged', reason) : [];
  return { reason, command: { type: 'ChangeEtcd', subject: digest(what), change: what, notices } };
}

function forget(site: Site, why: string): Verdict<ResetEtcd> {
  const { address } = site;
  return {
    reason: `Clearing etcd on ${address}: ${why}`,
    command: { type: 'ResetEtcd', subject: address, address, id: site.container(ETCD)?.id },
  };
}

/** Whatever the state of the rest. */
function repairs(hosted: Hosted): Verdict<ResetEtcd | RunContainer>[] {
  return hosted.sites.flatMap((site): Verdict<ResetEtcd | RunContainer>[] => {
    const container = site.container(ETCD);
    if (!site.survey.hasEtcdData)
      return container && hosted.observation.now - container.createdAt > START_MS
        ? [forget(site, 'it has no data')]
        : [];
    if (!site.hasFiles) return [];
    const wanted = containerFor(hosted, site);
    // It may be for want of a new CA that there is no quorum, and a restart then takes nothing away.
    const isLost = hosted.observation.now - (hosted.etcdLostAt ?? Infinity) > 2 * START_MS;
    return !container || (isLost && container.hash !== hashOf(wanted)) ? [run(site, wanted, container)] : [];
  });
}

/** Only once every host that stays has answered, since one that is silent may hold the rest of a quorum. */
function withoutQuorum(hosted: Hosted): Verdict<ResetEtcd | RunContainer>[] {
  const { observation, roster, sites, etcdLostAt = observation.now } = hosted;
  if (!roster.every((host) => host.leaving || sites.some((site) => site.host === host))) return [];
  const [survivor, ...others] = sites.filter(hasEtcd);
  const founder = sites.find(({ address }) => address === wantedVoters(hosted)[0]);
  const isSurelyGone = ({ address }: RosterEntry): boolean => {
    const { survey, problem, since = Infinity } = hosted.reportOf(address) ?? {};
    return survey ? !survey.dockerProblem : problem?.cause === 'Unreachable' && observation.now - since > MINUTE;
  };
  // One that only refuses the login is alive, and its etcd too.
  if (!roster.every(isSurelyGone)) return [];
  if (!survivor) return founder?.hasFiles ? [run(founder, containerFor(hosted, founder))] : [];
  const { id, startedAt = Infinity } = survivor.container(ETCD) ?? {};
  if (!id || others.length > 0 || observation.now - Math.max(etcdLostAt, startedAt) < MINUTE) return [];
  const { address } = survivor;
  const reason = `Making ${address} the whole of etcd, since the other voters are gone for good`;
  return [
    {
      reason,
      command: { type: 'ResetEtcd', subject: address, address, id, revive: true, notices: warn('EtcdRevived', reason) },
    },
  ];
}

function memberSteps(hosted: Hosted, { members }: EtcdState, member: EtcdMember): Verdict<ChangeEtcd | RunContainer>[] {
  const { id, address, started, learner } = member;
  const voters = wantedVoters(hosted);
  const site = hosted.sites.find((each) => each.address === address);
  const remove = (why: string): Verdict<ChangeEtcd | RunContainer>[] => [
    change({ verb: 'remove', id }, `Taking ${address} out of etcd: ${why}`),
  ];
  if (!voters.includes(address)) {
    const isReplaced = voters.every((voter) => members.some((each) => each.address === voter && !each.learner));
    const isDown = site?.container(ETCD)?.state !== 'running';
    return isReplaced || learner || isDown ? remove('it is no longer a voter') : [];
  }
  if (!site) return [];
  if (hasEtcd(site))
    return started && learner ? [change({ verb: 'promote', id }, `Giving ${address} a vote in etcd`)] : [];
  if (started) return remove('it has lost its data, and will join again');
  return site.hasFiles ? [run(site, containerFor(hosted, site, members))] : [];
}

/** One at a time, and only while all are up. */
function renewal(hosted: Hosted, { members }: EtcdState): Verdict<RunContainer>[] {
  const sites = hosted.sites.filter(({ address }) => members.some((member) => member.address === address));
  const isSteady = (site: Site): boolean =>
    site.container(ETCD)?.state === 'running' &&
    hosted.observation.now - (site.container(ETCD)?.startedAt ?? 0) > STEADY_MS;
  const stale = sites.find(
    (site) => site.hasFiles && site.container(ETCD)?.hash !== hashOf(containerFor(hosted, site)),
  );
  const isSafe = sites.length === members.length && sites.every(isSteady);
  return stale && isSafe ? [run(stale, containerFor(hosted, stale), stale.container(ETCD))] : [];
}

function withQuorum(hosted: Hosted, etcd: EtcdState): Verdict<ChangeEtcd | ResetEtcd | RunContainer>[] {
  const { cluster, roster, sites } = hosted;
  const isMember = (address: string): boolean => etcd.members.some((member) => member.address === address);
  // A host that was removed while it was dead finds itself missing here, and stays out.
  const admitted = canonical(roster.map((host) => `${names.pod(instanceOn(cluster, host))}@${host.address}`).sort());
  const next = sites.find((site) => wantedVoters(hosted).includes(site.address) && !isMember(site.address));
  const mayAdd = next?.hasFiles && !hasEtcd(next) && !etcd.members.some(({ learner }) => learner);
  return [
    ...(etcd.keys[ADMITTED_KEY] === admitted
      ? []
      : [change({ verb: 'admit', members: admitted }, 'Listing the hosts in etcd')]),
    ...sites.filter((site) => hasEtcd(site) && !isMember(site.address)).map((site) => forget(site, 'it is no member')),
    ...etcd.members.flatMap((member) => memberSteps(hosted, etcd, member)),
    ...(mayAdd ? [change({ verb: 'add', address: next.address }, `Adding ${next.address} to etcd`)] : []),
    ...renewal(hosted, etcd),
  ];
}

export const keepEtcd = onHosts<ChangeEtcd | ResetEtcd | RunContainer>((hosted) => [
  ...(hosted.etcd ? withQuorum(hosted, hosted.etcd) : withoutQuorum(hosted)),
  ...repairs(hosted),
]);

export const awaitVoters = onHosts((hosted) => {
  const { members = [] } = hosted.etcd ?? {};
  const late = wantedVoters(hosted).find(
    (voter) => !members.some(({ address, learner }) => address === voter && !learner),
  );
  return late ? { reason: `Waiting for ${late} to join etcd` } : undefined;
});
