import type { VacateHost } from '../../../actors/postgres/hosts/vacate-host.ts';
import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import { labels } from '../../../api/common/names.ts';
import type { Verdict } from '../../cluster/types.ts';
import { warn } from '../../common/decisions.ts';
import { writeStatus } from '../status/write-status.ts';
import { hasOwnContainers } from './check.ts';
import { hostProblems, leftBehind } from './membership.ts';
import { type Hosted, onHosts, type Site } from './observation.ts';

/** Volumes that this cluster found and never opened are not its to delete. */
const hasOthersVolumes = ({ cluster }: Hosted, { survey }: Site): boolean =>
  survey.records.some(({ metadata }) => metadata.labels?.[labels.clusterUID] !== cluster.uid);

const keepsVolumes = (hosted: Hosted, site: Site): boolean =>
  hosted.cluster.spec.deletionPolicy.volumes === 'Retain' || hasOthersVolumes(hosted, site);

function occupied(hosted: Hosted): Site[] {
  return hosted.sites.filter(
    (site) => !keepsVolumes(hosted, site) || site.survey.containers.length > 0 || site.survey.entries.includes('files'),
  );
}

/** Or it runs our containers, but its `dataPath` is unmounted or no longer marked as ours, and so is not touched. */
function silent(hosted: Hosted): Hosted['roster'] {
  return hosted.roster.filter(({ address }) => {
    const { survey } = hosted.reportOf(address) ?? {};
    const isSite = hosted.sites.some((site) => site.address === address);
    return !survey || survey.dockerProblem || (!isSite && hasOwnContainers(hosted.cluster, survey));
  });
}

export const vacateHosts = onHosts<VacateHost>((hosted) => [
  ...occupied(hosted).map((site): Verdict<VacateHost> => {
    const { address } = site;
    const command = { type: 'VacateHost', subject: address, address, keepVolumes: keepsVolumes(hosted, site) } as const;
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
    ? writeStatus(hostWarning, { hostWarning }, warn('HostLeft', hostWarning))
    : undefined;
});
