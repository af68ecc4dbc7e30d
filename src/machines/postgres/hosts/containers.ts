import type { RunContainer, StartContainer, StopContainer } from '../../../actors/postgres/hosts/containers.ts';
import type { DeleteVolume } from '../../../actors/postgres/hosts/delete-volume.ts';
import type { WriteHostFiles } from '../../../actors/postgres/hosts/write-host-files.ts';
import { labels } from '../../../api/common/names.ts';
import { dataClaimOf, type Live } from '../../../api/common/objects.ts';
import { instanceOn } from '../../../api/postgres/admitted-hosts.ts';
import { VIP } from '../../../api/postgres/host-names.ts';
import { names } from '../../../api/postgres/names.ts';
import { heldIn } from '../../../builders/postgres/certificates/tls-secrets.ts';
import { hashOf, podContainer, vipContainer } from '../../../builders/postgres/hosts/containers.ts';
import { podOfWorkload } from '../../../builders/postgres/hosts/pods.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Container, ContainerSpec, Survey } from '../../../observe/postgres/host-report.ts';
import type { Verdict } from '../../cluster/types.ts';
import { announce, troubled } from '../../common/decisions.ts';
import { type Hosted, onHosts, provenImage, type Site } from './observation.ts';

export function run({ address }: Site, container: ContainerSpec, replaces?: Container): Verdict<RunContainer> {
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

function stop({ address }: Site, { id, name }: Container): Verdict<StopContainer> {
  return {
    reason: `Stopping the container ${name} on ${address}`,
    command: { type: 'StopContainer', subject: id, address, id },
  };
}

/** Docker starts again what ends by itself, but not what was told to stop. */
const isStopped = ({ state, stopping }: Container): boolean => !stopping && !['running', 'restarting'].includes(state);

const claimOf = ({ pod }: Container): string | undefined => dataClaimOf((pod as Live<'Pod'> | undefined)?.spec);

/** It cannot start, and is replaced when its instance is rebuilt. */
function hasLostVolume(container: Container, { volumes }: Survey): boolean {
  const claim = claimOf(container);
  return !!claim && !volumes.includes(claim);
}

export const keepFiles = onHosts<WriteHostFiles>(({ sites, observation }) =>
  sites.flatMap(({ address, hasFiles }): Verdict<WriteHostFiles>[] =>
    hasFiles || !heldIn(observation).tls
      ? []
      : [{ reason: `Writing files on ${address}`, command: { type: 'WriteHostFiles', subject: address, address } }],
  ),
);

function memberOn({ observation, cluster }: Hosted, site: Site): Verdict<RunContainer | StopContainer>[] {
  const instance = instanceOn(cluster, site.host);
  const workload = childOf(observation, 'StatefulSet', instance);
  const container = site.container(names.pod(instance));
  if (container) return workload?.spec?.replicas === 0 && !container.stopping ? [stop(site, container)] : [];
  const isDue = workload && childOf(observation, 'Pod', names.pod(instance)) && 'host/host.json' in site.survey.files;
  return isDue ? [run(site, podContainer(cluster, podOfWorkload(workload), site.address))] : [];
}

function volumesOn({ address, survey }: Site): Verdict<DeleteVolume>[] {
  const mounted = survey.containers.map(claimOf);
  return survey.records
    .filter(({ metadata }) => metadata.deletionTimestamp && !mounted.includes(metadata.name))
    .map(({ metadata: { name } }) => ({
      reason: `Deleting the volume ${name} on ${address}`,
      command: { type: 'DeleteVolume', subject: name, address, name },
    }));
}

/** What a kubelet and a StatefulSet do, and so also in a pause. */
export const followWorkloads = onHosts<DeleteVolume | RunContainer | StopContainer>((hosted) =>
  hosted.sites.flatMap((site) => [
    // A reboot may have cut the stop short.
    ...site.survey.containers
      .filter(({ stopping, isBeingStopped }) => stopping && !isBeingStopped)
      .map((each) => stop(site, each)),
    ...volumesOn(site),
    ...memberOn(hosted, site),
  ]),
);

export const restartStopped = onHosts<StartContainer>(({ sites }) =>
  sites.flatMap(({ address, survey, hasFiles }) =>
    survey.containers
      .filter((container) => hasFiles && isStopped(container) && !container.pod?.metadata.labels?.[labels.scratch])
      .filter((container) => !hasLostVolume(container, survey))
      .map(({ id, name }): Verdict<StartContainer> => {
        const reason = `Starting the container ${name} on ${address}, which was stopped`;
        return {
          reason,
          command: { type: 'StartContainer', subject: id, address, id, notices: announce('Repair', reason) },
        };
      }),
  ),
);

export const keepVirtualIPs = onHosts<RunContainer | StopContainer>((hosted) =>
  hosted.sites.flatMap((site): Verdict<RunContainer | StopContainer>[] => {
    const { cluster, observation } = hosted;
    const container = site.container(VIP);
    const hasInstance = observation.instances.some(({ name }) => name === instanceOn(cluster, site.host));
    if (container?.stopping) return [];
    if (Object.keys(cluster.spec.hosts.virtualIPs).length === 0 || !hasInstance)
      return container ? [stop(site, container)] : [];
    const wanted = vipContainer(cluster, provenImage(hosted));
    return 'host/host.json' in site.survey.files && container?.hash !== hashOf(wanted)
      ? [run(site, wanted, container)]
      : [];
  }),
);

export const reportContainers = onHosts(({ sites }) =>
  sites.flatMap(({ address, survey }) =>
    survey.containers
      .filter(({ pod, state, restarts }) => !pod && state === 'restarting' && restarts > 2)
      .map(({ name, lastWords }) =>
        troubled('ContainerFails', `The container ${name} on ${address} keeps failing: ${lastWords}`),
      ),
  ),
);
