import { WriteStatus } from '../../../actors/common/write-status.ts';
import { ClaimHost } from '../../../actors/postgres/hosts/claim-host.ts';
import { RunContainer, StartContainer, StopContainer } from '../../../actors/postgres/hosts/containers.ts';
import { DeleteVolume } from '../../../actors/postgres/hosts/delete-volume.ts';
import { ChangeEtcd, ResetEtcd } from '../../../actors/postgres/hosts/etcd.ts';
import { VacateHost } from '../../../actors/postgres/hosts/vacate-host.ts';
import { WriteHostFiles } from '../../../actors/postgres/hosts/write-host-files.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { followWorkloads, keepFiles, keepVirtualIPs, reportContainers, restartStopped } from './containers.ts';
import { awaitVoters, keepEtcd } from './etcd.ts';
import { admitHosts, claimHosts, dismissHosts, reportHostProblems, reportHosts } from './membership.ts';

const asKubelet = allow({ followWorkloads }, RunContainer, StopContainer, DeleteVolume);

const hosting = defineStep({
  name: 'hosting',
  region: 'hosts',
  description: 'Does for hosts what Kubernetes does for pods, and keeps etcd and keepalived. With pods it is idle.',
  rules: [
    allow({ admitHosts }, WriteStatus),
    allow({ claimHosts }, ClaimHost),
    allow({ keepFiles }, WriteHostFiles),
    allow({ restartStopped }, StartContainer),
    asKubelet,
    allow({ keepEtcd }, ChangeEtcd, ResetEtcd, RunContainer),
    allow({ keepVirtualIPs }, RunContainer, StopContainer),
    allow({ dismissHosts }, VacateHost, WriteStatus),
    allow({ reportHostProblems, reportContainers, reportHosts, awaitVoters }),
  ],
});

const followingWorkloads = defineStep({
  name: 'followingWorkloads',
  region: 'hosts',
  description: 'Only starts and stops containers, as a kubelet does in a pause or a deletion too.',
  rules: [asKubelet, allow({ reportHostProblems })],
});

export const hostsRegion: RegionParts = {
  working: stepState(hosting),
  whilePaused: followingWorkloads,
  whileDeleting: followingWorkloads,
};
