import type { Command } from '../../../actors/common/actor.ts';
import { EnsureService } from '../../../actors/common/ensure-service.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { UnlabelPrimary } from '../../../actors/postgres/members/unlabel-primary.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { isAdmitted } from '../admission/admission.ts';
import type { Rule } from '../types.ts';
import { formerPrimaries, serviceObjects, servicesAsTheyWere } from './routing.ts';

/** A former primary loses its label whatever the spec says, so only the other rules wait for that. */
function onceAdmitted<C extends Command>(rule: Rule<C>): Rule<C> {
  return (observation, context) => (isAdmitted(observation) ? rule(observation, context) : undefined);
}

const routing = defineStep({
  name: 'routing',
  region: 'routing',
  description: "Keeps the Services, and the primary's label, true.",
  rules: [
    allow({ formerPrimaries }, UnlabelPrimary),
    allow({ serviceObjects: onceAdmitted(serviceObjects) }, EnsureService, RemoveResource),
  ],
});

const routingWhilePaused = defineStep({
  name: 'routingWhilePaused',
  region: 'routing',
  description: "Repairs the Services and the primary's label, but applies no edit.",
  rules: [
    allow({ formerPrimaries }, UnlabelPrimary),
    allow({ servicesAsTheyWere: onceAdmitted(servicesAsTheyWere) }, EnsureService),
  ],
});

export const routingRegion: RegionParts = { working: stepState(routing), whilePaused: routingWhilePaused };
