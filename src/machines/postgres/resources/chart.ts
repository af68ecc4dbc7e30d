import { EnsureCertificates } from '../../../actors/common/certificates/ensure-certificates.ts';
import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { ResizePVC } from '../../../actors/common/resize-pvc.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { EnsurePoolerCertificates } from '../../../actors/postgres/certificates/ensure-pooler-certificates.ts';
import { RemoveWALVolume } from '../../../actors/postgres/members/remove-wal-volume.ts';
import { AcceptSettings } from '../../../actors/postgres/patroni/accept-settings.ts';
import { ConfigurePatroni } from '../../../actors/postgres/patroni/configure-patroni.ts';
import { MarkRecordLost } from '../../../actors/postgres/patroni/mark-record-lost.ts';
import { RecreateRecord } from '../../../actors/postgres/patroni/recreate-record.ts';
import { CheckImage } from '../../../actors/postgres/upgrading/check-image.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { noteAppliedSpec, refuseInvalidSpec } from '../../common/admission/admission.ts';
import { upkeep } from '../../common/admission/chart.ts';
import { takeUpDefaults } from '../../common/defaults.ts';
import { pinOf } from '../admission/admission.ts';
import { specIsAdmitted } from '../admission/guards.ts';
import { certificates } from '../certificates/certificates.ts';
import { patroniConfig, settingsTrial } from '../configuration/patroni-config.ts';
import { exporterConfig } from '../monitoring/monitoring.ts';
import { setFailover } from '../pausing/pausing.ts';
import { poolers } from '../poolers/poolers.ts';
import { markRecordLost, recreateRecords } from '../repairing/lost-records.ts';
import { forgetFailedUpgrade, removeLeftCopy } from '../upgrading/finishing.ts';
import { checkImage, noteVersion } from '../upgrading/image.ts';
import { markAbandoned } from '../upgrading/set-aside.ts';
import { resize, volumes } from '../volumes/volumes.ts';
import { removeOrphanedWAL, resizeWAL, walVolumes } from '../volumes/wal-volumes.ts';
import { refreshMounts } from './mounts.ts';
import { budgets, podMetadata, podPrerequisites } from './resources.ts';
import { workloads } from './workloads.ts';

export const applyingSpec = defineStep({
  name: 'applyingSpec',
  region: 'upkeep',
  description: 'Makes and repairs child objects, certificates and configuration. Nothing here restarts an instance.',
  requires: specIsAdmitted,
  rules: [
    allow({ takeUpDefaults, noteVersion, forgetFailedUpgrade }, WriteStatus),
    allow({ recreateRecords }, RecreateRecord, RemoveResource),
    allow({ markRecordLost }, MarkRecordLost),
    allow({ volumes, walVolumes }, EnsureResource, RemoveResource),
    allow({ removeOrphanedWAL }, RemoveWALVolume),
    allow({ podPrerequisites }, EnsureResource),
    allow({ certificates }, EnsureCertificates),
    allow({ exporterConfig }, EnsureResource, RemoveResource),
    allow({ workloads }, EnsureResource),
    allow({ settingsTrial }, AcceptSettings),
    allow({ patroniConfig }, ConfigurePatroni),
    allow({ budgets }, EnsureResource, RemoveResource),
    allow({ poolers }, EnsureResource, RemoveResource, EnsurePoolerCertificates),
    allow({ podMetadata, refreshMounts }, PatchMetadata),
    allow({ noteAppliedSpec }, EnsureResource),
    allow({ markAbandoned, removeLeftCopy }, PatchMetadata, RemoveResource, WriteStatus),
    // These may wait, and so come last.
    allow({ checkImage }, EnsureResource, RemoveResource, CheckImage, WriteStatus),
    allow({ resize, resizeWAL }, ResizePVC),
    allow({ refuseInvalidSpec }),
  ],
});

export const upkeepRegion = upkeep({
  applyingSpec,
  specIsAdmitted,
  pinOf,
  always: [allow({ setFailover }, ConfigurePatroni)],
});
