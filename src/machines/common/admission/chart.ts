import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { SetFinalizer } from '../../../actors/common/set-finalizer.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import { allow, type AllowedRules, defineStep, type Step } from '../../cluster/define-step.ts';
import { defineGuard, type Guard } from '../../cluster/guard.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import type { CommonRule } from '../../cluster/types.ts';
import { admitWith, refuseInvalidSpec } from './admission.ts';

interface UpkeepParts {
  applyingSpec: Step;
  specIsAdmitted: Guard;
  /** The image that status must name before anything is made. */
  pinOf(observation: CommonObservation): string | undefined;
  /** Rules that do not wait for the spec to be admitted. */
  always?: AllowedRules[];
}

/** The region that admits the spec, or says why it is invalid, and then applies it. */
export function upkeep(parts: UpkeepParts): RegionParts {
  const { applyingSpec, specIsAdmitted, always = [] } = parts;
  const admit: CommonRule<RemoveResource | SetFinalizer | WriteStatus> = (observation) =>
    admitWith(observation, parts.pinOf(observation));
  const admitting = defineStep({
    name: 'admitting',
    region: 'upkeep',
    description: 'Adds the finalizer, pins the image, and removes what an earlier cluster of this name has left.',
    rules: [...always, allow({ admit }, SetFinalizer, WriteStatus, RemoveResource)],
  });
  const invalidSpec = defineStep({
    name: 'invalidSpec',
    region: 'upkeep',
    description:
      'Says what is wrong with a spec that has no valid one before it. Nothing is made until that is mended.',
    rules: [...always, allow({ refuseInvalidSpec })],
  });
  const isInvalid = defineGuard('the spec is invalid', ({ observation }) => !!observation.invalid);
  const awaitsAdmission = defineGuard(
    'a valid spec has yet to be admitted',
    (context) => !isInvalid({ context }) && !specIsAdmitted({ context }),
  );
  const toAdmitting = { guard: awaitsAdmission, target: admitting.name };
  const toInvalid = { guard: isInvalid, target: invalidSpec.name };
  const toApplying = { guard: specIsAdmitted, target: applyingSpec.name };
  return {
    working: {
      initial: applyingSpec.name,
      states: {
        [applyingSpec.name]: stepState(applyingSpec, { always: [toInvalid, toAdmitting] }),
        [admitting.name]: stepState(admitting, { always: [toInvalid, toApplying] }),
        [invalidSpec.name]: stepState(invalidSpec, { always: [toAdmitting, toApplying] }),
      },
    },
  };
}
