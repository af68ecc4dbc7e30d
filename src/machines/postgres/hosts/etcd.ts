import type { RunContainer } from '../../../actors/postgres/hosts/containers.ts';
import type { ChangeEtcd, ResetEtcd } from '../../../actors/postgres/hosts/etcd.ts';
import { instanceOn } from '../../../api/postgres/admitted-hosts.ts';
import type { AdmittedHost } from '../../../api/postgres/cluster-status.ts';
import { ADMITTED_KEY, ETCD } from '../../../api/postgres/host-names.ts';
import { names } from '../../../api/postgres/names.ts';
import { etcdContainer, hashOf } from '../../../builders/postgres/hosts/containers.ts';
import { canonical, digest } from '../../../lib/digest.ts';
import { MINUTE, SECOND } from '../../../lib/time.ts';
import {
  type ContainerSpec,
  type EtcdChange,
  type EtcdMember,
  type EtcdState,
  isBehindNAT,
} from '../../../observe/postgres/host-report.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, warningEvent } from '../../common/decisions.ts';
import { run } from './containers.ts';
import { type HostedObservation, onHosts, type OwnedHost, provenImage } from './observation.ts';

// etcd is founded on one host. Every other member joins as a learner, which takes nothing from the quorum if it fails.

const START_MS = 20 * SECOND;
const STEADY_MS = 10 * SECOND;

/** Two voters would fail with either host, so there are three or one. Those that vote already stay, but for a witness. */
function wantedVoters({ cluster, admittedHosts, etcd }: HostedObservation): string[] {
  // By the admitted hosts, since an edit may never be admitted. A member that waits for another to leave counts too.
  const hasSuccessor = ({ name, address }: AdmittedHost): boolean =>
    cluster.spec.hosts.members.some((member) => member.name === name || member.address === address);
  const count = admittedHosts.filter((host) => !host.leaving || hasSuccessor(host)).length < 3 ? 1 : 3;
  const rankOf = ({ address, role }: AdmittedHost): number =>
    4 * Number((role === 'witness') !== (count === 3)) +
    2 * Number(!etcd?.members.some((member) => member.address === address)) +
    Number(role === 'readReplica');
  return admittedHosts
    .filter(({ leaving }) => !leaving)
    .sort((a, b) => rankOf(a) - rankOf(b))
    .slice(0, count)
    .map(({ address }) => address);
}

function containerFor(hosted: HostedObservation, owned: OwnedHost, members?: EtcdMember[]): ContainerSpec {
  const [image, trust] = [provenImage(hosted), digest(owned.facts.files['tls/own-ca.crt'] ?? '')];
  return etcdContainer(hosted.cluster, owned.address, {
    image,
    trust,
    members,
    isFresh: !owned.facts.hasEtcdData,
    isBehindNAT: isBehindNAT(owned.address, owned.facts),
  });
}

const hasEtcd = (owned: OwnedHost): boolean => owned.facts.hasEtcdData || !!owned.container(ETCD);

function change(what: EtcdChange, reason: string): Decision<ChangeEtcd> {
  const events = what.verb === 'promote' || what.verb === 'remove' ? normalEvent('EtcdChanged', reason) : [];
  return { reason, command: { type: 'ChangeEtcd', subject: digest(what), change: what, events } };
}

function forget(owned: OwnedHost, why: string): Decision<ResetEtcd> {
  const { address } = owned;
  return {
    reason: `Clearing etcd on ${address}: ${why}`,
    command: { type: 'ResetEtcd', subject: address, address, id: owned.container(ETCD)?.id },
  };
}

/** Whatever the state of the rest. */
function repairs(hosted: HostedObservation): Decision<ResetEtcd | RunContainer>[] {
  return hosted.ownedHosts.flatMap((owned): Decision<ResetEtcd | RunContainer>[] => {
    const container = owned.container(ETCD);
    if (!owned.facts.hasEtcdData)
      return container && hosted.observation.now - container.createdAt > START_MS
        ? [forget(owned, 'it has no data')]
        : [];
    if (!owned.hasFiles) return [];
    const wanted = containerFor(hosted, owned);
    // It may be for want of a new CA that there is no quorum, and a restart then takes nothing away.
    const isLost = hosted.observation.now - (hosted.etcdLostAt ?? Infinity) > 2 * START_MS;
    return !container || (isLost && container.hash !== hashOf(wanted)) ? [run(owned, wanted, container)] : [];
  });
}

/** Only once every host that stays has answered, since one that is silent may hold the rest of a quorum. */
function withoutQuorum(hosted: HostedObservation): Decision<ResetEtcd | RunContainer>[] {
  const { observation, admittedHosts, ownedHosts, etcdLostAt = observation.now } = hosted;
  if (!admittedHosts.every((host) => host.leaving || ownedHosts.some((owned) => owned.host === host))) return [];
  const [survivor, ...others] = ownedHosts.filter(hasEtcd);
  const firstVoter = ownedHosts.find(({ address }) => address === wantedVoters(hosted)[0]);
  const isSurelyGone = ({ address }: AdmittedHost): boolean => {
    const { facts, problem, since = Infinity } = hosted.reportOf(address) ?? {};
    return facts ? !facts.dockerProblem : problem?.cause === 'Unreachable' && observation.now - since > MINUTE;
  };
  // One that only refuses the login is alive, and its etcd too.
  if (!admittedHosts.every(isSurelyGone)) return [];
  if (!survivor) return firstVoter?.hasFiles ? [run(firstVoter, containerFor(hosted, firstVoter))] : [];
  const { id, startedAt = Infinity } = survivor.container(ETCD) ?? {};
  if (!id || others.length > 0 || observation.now - Math.max(etcdLostAt, startedAt) < MINUTE) return [];
  const { address } = survivor;
  const reason = `Making ${address} the whole of etcd, since the other voters are gone for good`;
  return [
    {
      reason,
      command: {
        type: 'ResetEtcd',
        subject: address,
        address,
        id,
        revive: true,
        events: warningEvent('EtcdRevived', reason),
      },
    },
  ];
}

function memberSteps(
  hosted: HostedObservation,
  { members }: EtcdState,
  member: EtcdMember,
): Decision<ChangeEtcd | RunContainer>[] {
  const { id, address, started, learner } = member;
  const voters = wantedVoters(hosted);
  const owned = hosted.ownedHosts.find((each) => each.address === address);
  const remove = (why: string): Decision<ChangeEtcd | RunContainer>[] => [
    change({ verb: 'remove', id }, `Taking ${address} out of etcd: ${why}`),
  ];
  if (!voters.includes(address)) {
    const isReplaced = voters.every((voter) => members.some((each) => each.address === voter && !each.learner));
    const isDown = owned?.container(ETCD)?.state !== 'running';
    return isReplaced || learner || isDown ? remove('it is no longer a voter') : [];
  }
  if (!owned) return [];
  if (hasEtcd(owned))
    return started && learner ? [change({ verb: 'promote', id }, `Giving ${address} a vote in etcd`)] : [];
  if (started) return remove('it has lost its data, and will join again');
  return owned.hasFiles ? [run(owned, containerFor(hosted, owned, members))] : [];
}

/** One at a time, and only while all are up. */
function renewal(hosted: HostedObservation, { members }: EtcdState): Decision<RunContainer>[] {
  const ownedHosts = hosted.ownedHosts.filter(({ address }) => members.some((member) => member.address === address));
  const isSteady = (owned: OwnedHost): boolean =>
    owned.container(ETCD)?.state === 'running' &&
    hosted.observation.now - (owned.container(ETCD)?.startedAt ?? 0) > STEADY_MS;
  const stale = ownedHosts.find(
    (owned) => owned.hasFiles && owned.container(ETCD)?.hash !== hashOf(containerFor(hosted, owned)),
  );
  const isSafe = ownedHosts.length === members.length && ownedHosts.every(isSteady);
  return stale && isSafe ? [run(stale, containerFor(hosted, stale), stale.container(ETCD))] : [];
}

function withQuorum(hosted: HostedObservation, etcd: EtcdState): Decision<ChangeEtcd | ResetEtcd | RunContainer>[] {
  const { cluster, admittedHosts, ownedHosts } = hosted;
  const isMember = (address: string): boolean => etcd.members.some((member) => member.address === address);
  // A host that was removed while it was dead finds itself missing here, and stays out.
  const admitted = canonical(
    admittedHosts.map((host) => `${names.pod(instanceOn(cluster, host))}@${host.address}`).sort(),
  );
  const next = ownedHosts.find((owned) => wantedVoters(hosted).includes(owned.address) && !isMember(owned.address));
  const mayAdd = next?.hasFiles && !hasEtcd(next) && !etcd.members.some(({ learner }) => learner);
  return [
    ...(etcd.keys[ADMITTED_KEY] === admitted
      ? []
      : [change({ verb: 'admit', members: admitted }, 'Listing the hosts in etcd')]),
    ...ownedHosts
      .filter((owned) => hasEtcd(owned) && !isMember(owned.address))
      .map((owned) => forget(owned, 'it is no member')),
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
