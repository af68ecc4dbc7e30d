import { exactReferenceTo } from '../../api/objects.ts';
import { services } from '../../builders/services.ts';
import type { Verdict } from '../chart-types.ts';
import { announce, ensure, type Rule } from './rule.ts';

/** The new primary does this itself. The operator is the backstop. */
export const formerPrimaries: Rule = ({ instances, store }) =>
  instances.flatMap(({ name, process }): Verdict[] => {
    if (!process?.labelledPrimary || !store.leader || store.leader === name) return [];
    const reason = `Taking ${name} out of the primary's Service, since ${store.leader} leads`;
    const target = exactReferenceTo(process.object);
    return [
      {
        reason,
        command: {
          type: 'UnlabelPrimary',
          subject: name,
          instance: name,
          target,
          notices: announce('Rerouted', reason),
        },
      },
    ];
  });

export const serviceObjects: Rule = (observation) =>
  services(observation.cluster).flatMap((manifest) => ensure(observation, manifest, 'EnsureService'));
