import { EnsureCertificates } from '../../../actors/common/certificates/ensure-certificates.ts';
import { FetchCertificate } from '../../../actors/common/certificates/fetch-certificate.ts';
import { CopySecrets } from '../../../actors/common/copy-secrets.ts';
import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { EnsureService } from '../../../actors/common/ensure-service.ts';
import { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { ResizePVC } from '../../../actors/common/resize-pvc.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { DiagnoseRedis } from '../../../actors/redis/diagnose.ts';
import { MonitorGroup } from '../../../actors/redis/monitor-group.ts';
import { PublishGroup } from '../../../actors/redis/publish-group.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { noteAppliedSpec, refuseInvalidSpec } from '../../common/admission/admission.ts';
import { upkeep } from '../../common/admission/chart.ts';
import { takeUpDefaults } from '../../common/defaults.ts';
import { groupIsAdmitted, redisPin } from '../admission.ts';
import { redisDiagnoses } from '../members/diagnosis.ts';
import { givenGroupCertificate, groupCertificates } from './certificates.ts';
import { publishGroup, refreshGroupFile } from './group.ts';
import { monitorGroup } from './monitoring.ts';
import { groupServices, groupServicesAsTheyWere, roleLabels } from './routing.ts';
import { copyUserSecrets } from './secret-copies.ts';
import { redisVolumes, resizeRedis } from './volumes.ts';
import { groupBudgets, podAccess, redisPodMetadata, redisWorkloads } from './workloads.ts';

export const applyingGroupSpec = defineStep({
  name: 'applyingSpec',
  region: 'upkeep',
  description: 'Makes and repairs child objects, settings and users. Nothing here restarts a server.',
  requires: groupIsAdmitted,
  rules: [
    allow({ takeUpDefaults }, WriteStatus),
    allow({ groupCertificates }, EnsureCertificates),
    allow({ redisVolumes }, EnsureResource, RemoveResource),
    allow({ podAccess, redisWorkloads }, EnsureResource),
    allow({ groupBudgets }, EnsureResource, RemoveResource),
    allow({ redisPodMetadata }, PatchMetadata),
    allow({ noteAppliedSpec }, EnsureResource),
    // These may wait, and so come last.
    allow({ resizeRedis }, ResizePVC),
    allow({ refuseInvalidSpec }),
  ],
});

export const groupUpkeep = upkeep({
  applyingSpec: applyingGroupSpec,
  specIsAdmitted: groupIsAdmitted,
  pinOf: redisPin,
});

const publishing = defineStep({
  name: 'publishing',
  region: 'access',
  description: 'Gives pods the settings, the users and the addresses of their peers, and applications their Secrets.',
  requires: groupIsAdmitted,
  rules: [
    allow({ givenGroupCertificate }, FetchCertificate),
    allow({ publishGroup }, PublishGroup),
    allow({ refreshGroupFile }, PatchMetadata),
    allow({ copyUserSecrets }, CopySecrets),
    allow({ monitorGroup }, MonitorGroup),
  ],
});

export const groupAccess: RegionParts = { working: stepState(publishing) };

export const groupRouting: RegionParts = {
  working: stepState(
    defineStep({
      name: 'routing',
      region: 'routing',
      description: "Keeps the Services, and the servers' labels, true.",
      rules: [allow({ roleLabels }, PatchMetadata), allow({ groupServices }, EnsureService, RemoveResource)],
    }),
  ),
  whilePaused: defineStep({
    name: 'routingWhilePaused',
    region: 'routing',
    description: "Repairs the Services and the servers' labels, but applies no edit.",
    rules: [allow({ roleLabels }, PatchMetadata), allow({ groupServicesAsTheyWere }, EnsureService)],
  }),
};

export const groupChecking: RegionParts = {
  working: stepState(
    defineStep({
      name: 'checking',
      region: 'checking',
      description: 'Reads the Events and the log of a server or a Sentinel that is down.',
      rules: [allow({ redisDiagnoses }, DiagnoseRedis)],
    }),
  ),
};
