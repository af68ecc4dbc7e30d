import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { VacateHost } from '../../../actors/postgres/hosts/vacate-host.ts';
import { labels } from '../../../api/common/names.ts';
import type { Decision } from '../../cluster/types.ts';
import { warningEvent } from '../../common/decisions.ts';
import { writeStatus } from '../status/write-status.ts';
import { hasOwnContainers } from './check.ts';
import { hostProblems, leftBehind } from './membership.ts';
import { type HostedObservation, onHosts, type OwnedHost } from './observation.ts';

/** Volumes that this cluster found and never opened are not its to delete. */
const hasOthersVolumes = ({ cluster }: HostedObservation, { facts }: OwnedHost): boolean =>
  facts.records.some(({ metadata }) => metadata.labels?.[labels.clusterUID] !== cluster.uid);

const keepsVolumes = (hosted: HostedObservation, owned: OwnedHost): boolean =>
  hosted.cluster.spec.deletionPolicy.volumes === 'Retain' || hasOthersVolumes(hosted, owned);

function occupied(hosted: HostedObservation): OwnedHost[] {
  return hosted.ownedHosts.filter(
    (owned) =>
      !keepsVolumes(hosted, owned) || owned.facts.containers.length > 0 || owned.facts.entries.includes('files'),
  );
}

/** Or it runs our containers, but its `dataPath` is unmounted or no longer marked as ours, and so is not touched. */
function silent(hosted: HostedObservation): HostedObservation['admittedHosts'] {
  return hosted.admittedHosts.filter(({ address }) => {
    const { facts } = hosted.reportOf(address) ?? {};
    const isOwned = hosted.ownedHosts.some((owned) => owned.address === address);
    return !facts || facts.dockerProblem || (!isOwned && hasOwnContainers(hosted.cluster, facts));
  });
}

export const vacateHosts = onHosts<VacateHost>((hosted) => [
  ...occupied(hosted).map((owned): Decision<VacateHost> => {
    const { address } = owned;
    const command = {
      type: 'VacateHost',
      subject: address,
      address,
      keepVolumes: keepsVolumes(hosted, owned),
    } as const;
    return { reason: `Clearing ${address}`, command };
  }),
  ...silent(hosted).map((host) => ({
    reason: `Waiting to clear ${host.address}. ${hostProblems(hosted, [host]).join('') || 'Its dataPath has no owner'}`,
  })),
]);

/** Deleting a cluster never hangs. What could not be removed is named, and left. */
export const abandonHosts = onHosts<WriteStatus>((hosted) => {
  const addresses = [...occupied(hosted), ...silent(hosted)].map(({ address }) => address);
  const hostWarning = leftBehind(hosted, addresses);
  return addresses.length > 0 && hosted.cluster.status.hostWarning !== hostWarning
    ? writeStatus(hostWarning, { hostWarning }, warningEvent('HostLeft', hostWarning))
    : undefined;
});
