import type { RunContainer, StartContainer, StopContainer } from '../../../actors/postgres/hosts/containers.ts';
import type { DeleteVolume } from '../../../actors/postgres/hosts/delete-volume.ts';
import type { WriteHostFiles } from '../../../actors/postgres/hosts/write-host-files.ts';
import { labels } from '../../../api/common/names.ts';
import { dataClaimOf, type Live } from '../../../api/common/objects.ts';
import { instanceOn } from '../../../api/postgres/admitted-hosts.ts';
import { VIP } from '../../../api/postgres/host-names.ts';
import { names } from '../../../api/postgres/names.ts';
import { tlsSecretsOf } from '../../../builders/postgres/certificates.ts';
import { hashOf, podContainer, vipContainer } from '../../../builders/postgres/hosts/containers.ts';
import { podOfWorkload } from '../../../builders/postgres/hosts/pods.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Container, ContainerSpec, HostFacts } from '../../../observe/postgres/host-report.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, transientProblem } from '../../common/decisions.ts';
import { type HostedObservation, onHosts, type OwnedHost, provenImage } from './observation.ts';

export function run({ address }: OwnedHost, container: ContainerSpec, replaces?: Container): Decision<RunContainer> {
  return {
    reason: `${replaces ? 'Replacing' : 'Starting'} the container ${container.name} on ${address}`,
    command: {
      type: 'RunContainer',
      subject: `${container.name} ${address}`,
      address,
      container,
      replaces: replaces?.id,
    },
  };
}

function stop({ address }: OwnedHost, { id, name }: Container): Decision<StopContainer> {
  return {
    reason: `Stopping the container ${name} on ${address}`,
    command: { type: 'StopContainer', subject: id, address, id },
  };
}

/** Docker starts again what ends by itself, but not what was told to stop. */
const isStopped = ({ state, stopping }: Container): boolean => !stopping && !['running', 'restarting'].includes(state);

const claimOf = ({ pod }: Container): string | undefined => dataClaimOf((pod as Live<'Pod'> | undefined)?.spec);

/** It cannot start, and is replaced when its instance is rebuilt. */
function hasLostVolume(container: Container, { volumes }: HostFacts): boolean {
  const claim = claimOf(container);
  return !!claim && !volumes.includes(claim);
}

export const keepFiles = onHosts<WriteHostFiles>(({ ownedHosts, observation }) =>
  ownedHosts.flatMap(({ address, hasFiles }): Decision<WriteHostFiles>[] =>
    hasFiles || !tlsSecretsOf(observation).tls
      ? []
      : [{ reason: `Writing files on ${address}`, command: { type: 'WriteHostFiles', subject: address, address } }],
  ),
);

function memberOn(
  { observation, cluster }: HostedObservation,
  owned: OwnedHost,
): Decision<RunContainer | StopContainer>[] {
  const instance = instanceOn(cluster, owned.host);
  const workload = childOf(observation, 'StatefulSet', instance);
  const container = owned.container(names.pod(instance));
  if (container) return workload?.spec?.replicas === 0 && !container.stopping ? [stop(owned, container)] : [];
  const isDue = workload && childOf(observation, 'Pod', names.pod(instance)) && 'host/host.json' in owned.facts.files;
  return isDue ? [run(owned, podContainer(cluster, podOfWorkload(workload), owned.address))] : [];
}

function volumesOn({ address, facts }: OwnedHost): Decision<DeleteVolume>[] {
  const mounted = facts.containers.map(claimOf);
  return facts.records
    .filter(({ metadata }) => metadata.deletionTimestamp && !mounted.includes(metadata.name))
    .map(({ metadata: { name } }) => ({
      reason: `Deleting the volume ${name} on ${address}`,
      command: { type: 'DeleteVolume', subject: name, address, name },
    }));
}

/** What a kubelet and a StatefulSet do, and so also in a pause. */
export const followWorkloads = onHosts<DeleteVolume | RunContainer | StopContainer>((hosted) =>
  hosted.ownedHosts.flatMap((owned) => [
    // A reboot may have cut the stop short.
    ...owned.facts.containers
      .filter(({ stopping, isBeingStopped }) => stopping && !isBeingStopped)
      .map((each) => stop(owned, each)),
    ...volumesOn(owned),
    ...memberOn(hosted, owned),
  ]),
);

export const restartStopped = onHosts<StartContainer>(({ ownedHosts }) =>
  ownedHosts.flatMap(({ address, facts, hasFiles }) =>
    facts.containers
      .filter((container) => hasFiles && isStopped(container) && !container.pod?.metadata.labels?.[labels.scratch])
      .filter((container) => !hasLostVolume(container, facts))
      .map(({ id, name }): Decision<StartContainer> => {
        const reason = `Starting the container ${name} on ${address}, which was stopped`;
        return {
          reason,
          command: { type: 'StartContainer', subject: id, address, id, events: normalEvent('Repair', reason) },
        };
      }),
  ),
);

export const keepVirtualIPs = onHosts<RunContainer | StopContainer>((hosted) =>
  hosted.ownedHosts.flatMap((owned): Decision<RunContainer | StopContainer>[] => {
    const { cluster, observation } = hosted;
    const container = owned.container(VIP);
    const hasInstance = observation.instances.some(({ name }) => name === instanceOn(cluster, owned.host));
    if (container?.stopping) return [];
    if (Object.keys(cluster.spec.hosts.virtualIPs).length === 0 || !hasInstance)
      return container ? [stop(owned, container)] : [];
    const wanted = vipContainer(cluster, provenImage(hosted));
    return 'host/host.json' in owned.facts.files && container?.hash !== hashOf(wanted)
      ? [run(owned, wanted, container)]
      : [];
  }),
);

export const reportContainers = onHosts(({ ownedHosts }) =>
  ownedHosts.flatMap(({ address, facts }) =>
    facts.containers
      .filter(({ pod, state, restarts }) => !pod && state === 'restarting' && restarts > 2)
      .map(({ name, lastWords }) =>
        transientProblem('ContainerFails', `The container ${name} on ${address} keeps failing: ${lastWords}`),
      ),
  ),
);
