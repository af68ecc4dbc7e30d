import { defineGuard } from '../../cluster/guard.ts';
import type { Situation } from '../types.ts';
import { isAdmitted } from './admission.ts';

export const specIsAdmitted = defineGuard('the spec is admitted', ({ observation }: Situation) =>
  isAdmitted(observation),
);

export const specIsInvalid = defineGuard('the spec is invalid', ({ observation }: Situation) => !!observation.invalid);

export const specAwaitsAdmission = defineGuard(
  'a valid spec has yet to be admitted',
  ({ observation }: Situation) => !observation.invalid && !isAdmitted(observation),
);
