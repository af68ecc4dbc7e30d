import type { Verdict } from '../../chart-types.ts';
import { warn, writeStatus } from '../rule.ts';
import { hostProblems, leftBehind } from './membership.ts';
import { type Hosted, onHosts, type Site } from './view.ts';

const keepsVolumes = ({ cluster }: Hosted): boolean => cluster.spec.deletionPolicy.volumes === 'Retain';

function occupied(hosted: Hosted): Site[] {
  return hosted.sites.filter(
    ({ survey }) => !keepsVolumes(hosted) || survey.containers.length > 0 || survey.entries.includes('files'),
  );
}

function silent(hosted: Hosted): Hosted['roster'] {
  return hosted.roster.filter(({ address }) => {
    const { survey } = hosted.reportOf(address) ?? {};
    return !survey || survey.dockerProblem;
  });
}

export const vacateHosts = onHosts((hosted) => [
  ...occupied(hosted).map(({ address }): Verdict => {
    const command = { type: 'VacateHost', subject: address, address, keepVolumes: keepsVolumes(hosted) } as const;
    return { reason: `Clearing ${address}`, command };
  }),
  ...silent(hosted).map((host) => ({
    reason: `Waiting to clear ${host.address}. ${hostProblems(hosted, [host]).join('')}`,
  })),
]);

/** Deleting a cluster never hangs. What could not be removed is named, and left. */
export const abandonHosts = onHosts((hosted) => {
  const addresses = [...occupied(hosted), ...silent(hosted)].map(({ address }) => address);
  const hostWarning = leftBehind(hosted, addresses);
  return addresses.length > 0 && hosted.cluster.status.hostWarning !== hostWarning
    ? writeStatus(hostWarning, { hostWarning }, warn('HostLeft', hostWarning))
    : undefined;
});
