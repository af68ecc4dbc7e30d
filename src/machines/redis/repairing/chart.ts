import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';
import { groupIsAdmitted, refusedTemplate } from '../admission.ts';
import { awaitAll, refusedRedisWrites } from '../members/diagnosis.ts';
import { awaitGroupCertificate } from '../resources/certificates.ts';
import { awaitApplied, refusedAtFirst } from '../resources/group.ts';
import { awaitGroupMonitoring } from '../resources/monitoring.ts';
import { awaitUserSecretCopies } from '../resources/secret-copies.ts';
import { awaitRedisRemount, refusedRedisChanges } from '../updating/updating.ts';
import { startNewest } from './first-master.ts';
import { replaceBroken, returnToOldVolume } from './repairs.ts';

/** They need no master, so every step that waits for members has them. */
export const groupRepairs = [
  allow({ refusedTemplate }),
  allow({ returnToOldVolume, replaceBroken }, EnsureResource, RemoveResource),
  allow({ refusedAtFirst }),
  allow({ startNewest }, PatchMetadata),
];

export const repairingGroup = defineStep({
  name: 'repairing',
  region: 'lifecycle',
  description:
    'Repairs members that are down, names a master where Sentinel cannot, and waits until all of the spec is in force.',
  requires: groupIsAdmitted,
  rules: [
    ...groupRepairs,
    allow({
      refusedRedisWrites,
      refusedRedisChanges,
      awaitAll,
      awaitApplied,
      awaitUserSecretCopies,
      awaitGroupCertificate,
      awaitGroupMonitoring,
      awaitRedisRemount,
    }),
  ],
});

export const creatingGroup: StateConfig = { initial: 'starting', states: { starting: stepState(repairingGroup) } };
